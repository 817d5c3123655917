package inventory

import "github.com/skillvet/skillvet/vet"

const schemaVersion = 1

// A Snapshot is what is installed. An unchanged machine gives the same snapshot, and its JSON
// form only gains keys. Its strings come from the machine's files, so escape them to show them.
type Snapshot struct {
	SchemaVersion int     `json:"schema_version"`
	Machine       Machine `json:"machine"`
	Project       string  `json:"project,omitempty"`
	// Verdict is the worst of any skill, server or plugin.
	Verdict vet.Verdict `json:"verdict"`
	// Complete is false when a file or folder that may declare something could not be read.
	Complete       bool            `json:"complete"`
	Configurations []Configuration `json:"configurations"`
	Skills         []Component     `json:"skills"`
	Servers        []Component     `json:"servers"`
	Plugins        []Component     `json:"plugins"`
	Library        []Pin           `json:"library"`
	Edges          []Edge          `json:"edges"`
	Warnings       []Warning       `json:"warnings"`
}

// Machine says whose files were read.
type Machine struct {
	ID       string `json:"id"`
	Hostname string `json:"hostname"`
	OS       string `json:"os"`
	Home     string `json:"home"`
}

// A Configuration is a client whose folder exists.
type Configuration struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	Dir  string `json:"dir"`
}

// A Component is a skill, a server or a plugin, however many clients have it.
type Component struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Version     string `json:"version,omitempty"`
	// Verdict and Score are the worst of any occurrence.
	Verdict  vet.Verdict `json:"verdict"`
	Score    int         `json:"score"`
	Findings []Finding   `json:"findings"`
	// Origin is the source that a lock or a marketplace gives.
	Origin string `json:"origin,omitempty"`
	// Edited says that the files differ from their pin.
	Edited bool `json:"edited,omitempty"`

	// Identity is a server's address or package, or "local".
	Identity string `json:"identity,omitempty"`
	// Signature is the digest of the Offers of a server at its last handshake, at SignatureAt.
	Signature   string  `json:"signature,omitempty"`
	SignatureAt string  `json:"signature_at,omitempty"`
	Offers      []Offer `json:"tools,omitempty"`

	Occurrences []Occurrence `json:"occurrences"`
}

// A Finding is a [vet.Finding] without its evidence, which can quote a configuration's values.
type Finding struct {
	Rule     string       `json:"rule"`
	Severity vet.Severity `json:"severity"`
	Verdict  vet.Verdict  `json:"verdict"`
	Summary  string       `json:"summary"`
	// Place is a file with its line, or the kind and name of an offer.
	Place string `json:"place"`
}

// An Occurrence is a component as one client sees it.
type Occurrence struct {
	// Configuration is empty for a skill in a shared folder that no detected client reads.
	Configuration string `json:"configuration"`
	Name          string `json:"name"`
	// Scope is user or project.
	Scope string `json:"scope"`
	// Path is a skill's or a plugin's folder, or the file that declares a server.
	Path    string      `json:"path"`
	Verdict vet.Verdict `json:"verdict"`
	// Plugin and PluginID are those of the plugin that provides the component.
	Plugin   string `json:"plugin,omitempty"`
	PluginID string `json:"plugin_id,omitempty"`
	// Enabled is nil when the client's files do not say.
	Enabled *bool `json:"enabled,omitempty"`

	// Kind is symlink, copy or directory, for a skill. Target is where a symlink leads.
	Kind   string `json:"kind,omitempty"`
	Target string `json:"target,omitempty"`

	// Transport is stdio, sse or streamable-http. The rest is as declared, with secrets masked.
	Transport  string   `json:"transport,omitempty"`
	Command    string   `json:"command,omitempty"`
	Args       []string `json:"args,omitempty"`
	URL        string   `json:"url,omitempty"`
	EnvKeys    []string `json:"env_keys,omitempty"`
	HeaderKeys []string `json:"header_keys,omitempty"`

	// Handshake says that the server answered during this snapshot.
	Handshake      bool            `json:"handshake,omitempty"`
	HandshakeError *HandshakeError `json:"handshake_error,omitempty"`
	// Withheld names the variables that the declaration asks for and the server was not sent.
	Withheld []string `json:"withheld,omitempty"`
	// Changes are the offers that differ from those of the handshake before.
	Changes []Offer `json:"changes,omitempty"`
}

// An Offer is something that a server puts before the model.
type Offer struct {
	// Kind is tool, prompt, resource, template or instructions.
	Kind        string `json:"kind"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Digest also covers titles and schemas.
	Digest string `json:"digest"`
	// Change is added, changed or removed, in [Occurrence.Changes].
	Change string `json:"change,omitempty"`
}

// A HandshakeError says why a server listed nothing.
type HandshakeError struct {
	// Reason is unauthorized, unreachable, not_found, timeout, failed or not_started.
	Reason  string `json:"reason"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
}

// A Pin is an entry of a lockfile.
type Pin struct {
	Name   string `json:"name"`
	Lock   string `json:"lock"`
	Path   string `json:"path,omitempty"`
	Origin string `json:"origin,omitempty"`
	// Status is match, edited, missing or unverifiable.
	Status string `json:"status"`
}

// An Edge leads from the machine to a configuration, and from a configuration or a plugin to
// a component that it has. Its ends are ids.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// A Warning is a problem that did not stop the snapshot.
type Warning struct {
	Path    string `json:"path"`
	Message string `json:"message"`
	Hint    string `json:"hint,omitempty"`
}
