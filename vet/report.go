package vet

// SchemaVersion is the version of the JSON form of a Report. That form only gains keys.
const SchemaVersion = 1

// A Report is the result of vetting one source. The same input gives the same report.
type Report struct {
	SchemaVersion int        `json:"schema_version"`
	Source        string     `json:"source"`
	Origin        Origin     `json:"origin"`
	Provenance    Provenance `json:"provenance"`
	Verdict       Verdict    `json:"verdict"`
	Confidence    Confidence `json:"confidence"`
	// Score is that of the worst asset, or in a check that of all findings together.
	// Scoring is the sum behind it.
	Score   int     `json:"score"`
	Grade   string  `json:"grade"`
	Scoring Scoring `json:"scoring"`
	// Project is set in the report of a check.
	Project bool `json:"project,omitempty"`
	// Complete is false when content that could run was not read.
	Complete bool `json:"complete"`
	// Digest identifies the files that were read, however they were packed.
	Digest   string    `json:"digest"`
	Coverage Coverage  `json:"coverage"`
	Assets   []Asset   `json:"assets"`
	Findings []Finding `json:"findings"`
	// Judge is set when a model has read the source too.
	Judge *Judgement `json:"judge,omitempty"`
	// Suppressed holds the findings that the policy took out of the score and verdict.
	Suppressed []Finding `json:"suppressed"`
}

// Origin says where the bytes came from.
type Origin struct {
	Kind   string `json:"kind"`
	URL    string `json:"url,omitempty"`
	Ref    string `json:"ref,omitempty"`
	Commit string `json:"commit,omitempty"`
	Path   string `json:"path,omitempty"`
	Digest string `json:"digest,omitempty"`
	Entry  string `json:"entry,omitempty"`
}

// Coverage counts what was read.
type Coverage struct {
	Files int   `json:"files"`
	Bytes int64 `json:"bytes"`
	// Outside counts the files that belong to no asset and were not analysed.
	Outside int `json:"outside"`
}

// An Asset is the unit with a verdict: a skill, plugin, agent, instruction file and so on.
type Asset struct {
	Kind         string       `json:"kind"`
	Name         string       `json:"name"`
	Path         string       `json:"path"`
	Verdict      Verdict      `json:"verdict"`
	Confidence   Confidence   `json:"confidence"`
	Score        int          `json:"score"`
	Scoring      Scoring      `json:"scoring"`
	Digest       string       `json:"digest"`
	Capabilities []Capability `json:"capabilities"`
	// Signers have a valid signature over the whole asset. A trusted one comes first.
	Signers []Signer `json:"signers,omitempty"`
	// Adjusted says that the policy changed what counts in the verdict and score.
	Adjusted bool `json:"adjusted,omitempty"`
}

// A Capability is a power of an asset, spelled so that two versions compare.
type Capability struct {
	// Kind is auto_run, command, network, secret, write, tool or package.
	Kind  string `json:"kind"`
	Value string `json:"value"`
	Reach Reach  `json:"reach"`
}

// A Finding is one instance of a rule.
type Finding struct {
	// ID holds no line number, so it survives edits elsewhere in the file.
	ID       string   `json:"id"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Verdict is what this finding alone makes of its asset.
	Verdict Verdict `json:"verdict"`
	// Asset is the path of the innermost asset that holds the file.
	Asset    string `json:"asset"`
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Reach    Reach  `json:"reach,omitempty"`
	Message  string `json:"message"`
	Evidence string `json:"evidence"`
	Why      string `json:"why"`
	Fix      string `json:"fix"`
	// Source is "global" for a finding in the user's own files, outside the project.
	Source string `json:"source,omitempty"`
	// Confidence is set in a model's finding.
	Confidence Confidence `json:"confidence,omitempty"`
	// Chain leads from what starts the behaviour to its effect.
	Chain []Step `json:"chain,omitempty"`
	// Accepted is the suppression that holds for the finding, or for its verdict.
	Accepted *Suppression `json:"accepted,omitempty"`
	// Notice says why a suppression of the finding no longer holds.
	Notice string `json:"notice,omitempty"`
}

// A Step is one link in a chain of evidence.
type Step struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

// Scoring is the sum behind a score, in enough detail to redo it by hand.
type Scoring struct {
	Penalties []Penalty `json:"penalties"`
	// Uncapped is 100 less the applied penalties, and not below 0.
	Uncapped int `json:"uncapped"`
	// Cap is the highest score that the verdict allows.
	Cap int `json:"cap"`
}

// A Penalty is what the findings of one category cost.
type Penalty struct {
	// Risk is static, model or external.
	Risk     string `json:"risk"`
	Category string `json:"category"`
	Findings int    `json:"findings"`
	Points   int    `json:"points"`
	// Applied is Points, limited to the category's cap.
	Applied int `json:"applied"`
}

// Verdict sums up an asset or a source. The zero value is unknown and fails every gate.
type Verdict string

// The verdicts, from best to worst.
const (
	Benign     Verdict = "benign"
	Suspicious Verdict = "suspicious"
	Malicious  Verdict = "malicious"
)

// Confidence says how firm the evidence for a verdict is: high, medium or low.
type Confidence string

// Severity is the weight of a finding.
type Severity string

// The severities, from lightest to heaviest.
const (
	Info     Severity = "info"
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

// Reach says how something gets to run.
type Reach string

// The reaches, from nearest to farthest.
const (
	AutoRun         Reach = "auto_run"
	AgentDiscretion Reach = "agent_discretion"
	Mentioned       Reach = "mentioned"
)
