// Package judge asks a language model for its opinion of what a scan has read.
//
//	j, err := judge.New(judge.Config{Model: "openai:NAME", Getenv: os.Getenv})
//	report, err = j.Review(ctx, fsys, report, policy)
//
// The model is given no tools, and its answer is data too: it is checked against a schema and
// against the files, and can only add findings.
package judge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/skillvet/skillvet/vet"
)

const (
	defaultTimeout = 2 * time.Minute
	// defaultPart is about 7,000 tokens. minPart leaves room for the overlap between parts.
	defaultPart = 24_000
	minPart     = 2_000
)

// Config says which model to ask.
type Config struct {
	// Model is openai:NAME or anthropic:NAME.
	Model string
	// Getenv supplies the key, the address and the VET_JUDGE_ settings.
	Getenv func(string) string
	// Budget is the most tokens to spend. Zero is no limit.
	Budget int
	// Cache, if set, is a folder in which answers are kept.
	Cache string
	// Notify, if set, hears of retries.
	Notify func(string)
}

// Usage is what a judge has spent.
type Usage struct{ Requests, Cached, Input, Output int }

// A Judge is safe for concurrent use.
type Judge struct {
	config   Config
	endpoint endpoint
	client   *http.Client
	brief    brief
	timeout  time.Duration
	partSize int
	// pause is the wait before the first retry.
	pause time.Duration

	mu    sync.Mutex
	usage Usage
	// reserved is the estimated input of the requests under way.
	reserved int
	// stopped is the failure after which no request is worth making, and failed is the first of any kind.
	stopped, failed error
}

// New checks the configuration. It makes no request.
func New(config Config) (*Judge, error) {
	endpoint, err := endpointOf(config.Model, config.Getenv)
	if err != nil {
		return nil, err
	}
	j := &Judge{
		config: config, endpoint: endpoint, brief: newBrief(), timeout: defaultTimeout, partSize: defaultPart, pause: time.Second / 2,
		// A redirect would take the key and the content to a host that the user did not name.
		client: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
	}
	if text := config.Getenv("VET_JUDGE_TIMEOUT"); text != "" {
		if j.timeout, err = time.ParseDuration(text); err != nil || j.timeout <= 0 {
			return nil, &failure{error: errors.New("VET_JUDGE_TIMEOUT must be a time of more than zero"), hint: "give a time such as 5m"}
		}
	}
	if text := config.Getenv("VET_JUDGE_PART_BYTES"); text != "" {
		if j.partSize, err = strconv.Atoi(text); err != nil || j.partSize < minPart {
			return nil, &failure{error: fmt.Errorf("VET_JUDGE_PART_BYTES must be a number from %d up", minPart), hint: "allow about three bytes for each token"}
		}
	}
	return j, nil
}

// Usage returns what has been spent so far.
func (j *Judge) Usage() Usage {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.usage
}

// Err returns the first error of any Review.
func (j *Judge) Err() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.failed
}

// Review has the model read the assets of a report, whose files are in fsys, and returns the
// report with its opinions. If any part goes unjudged, there is an error and no report.
// Errors have a method Hint() string.
func (j *Judge) Review(ctx context.Context, fsys fs.FS, report *vet.Report, policy vet.Policy) (judged *vet.Report, err error) {
	defer func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.failed = cmp.Or(j.failed, err)
	}()
	subjects, err := gather(ctx, fsys, report)
	if err != nil {
		return nil, err
	}
	judgement := vet.Judgement{Model: j.config.Model}
	var opinions []vet.Opinion
	for _, s := range subjects {
		judgement.Files += len(s.files)
		judgement.Binary += len(s.binary)
		parts := split(s.files, j.partSize)
		for i, part := range parts {
			found, err := j.ask(ctx, s, part, s.prompt(report, part, i+1, len(parts)), &judgement)
			if err != nil {
				return nil, err
			}
			opinions = append(opinions, found...)
		}
	}
	return report.WithOpinions(judgement, distinct(opinions), policy)
}

// distinct drops the repeats that overlapping parts give, and keeps the worst of each.
func distinct(opinions []vet.Opinion) []vet.Opinion {
	weight := func(o vet.Opinion) int {
		return slices.Index(intents(), string(o.Intent))*len(severities()) + slices.Index(severities(), string(o.Severity))
	}
	place := func(a, b vet.Opinion) int {
		return cmp.Or(cmp.Compare(a.Asset, b.Asset), cmp.Compare(a.Path, b.Path), a.Line-b.Line, cmp.Compare(a.Rule, b.Rule))
	}
	slices.SortStableFunc(opinions, func(a, b vet.Opinion) int { return cmp.Or(place(a, b), weight(b)-weight(a)) })
	return slices.CompactFunc(opinions, func(a, b vet.Opinion) bool { return place(a, b) == 0 })
}

// A failure says why there is no answer, and what may be done about it.
type failure struct {
	error
	hint string
	// retry is set when asking again may help, after at least wait.
	retry bool
	wait  time.Duration
	// final is set when every later request would fail too.
	final bool
}

func (f *failure) Hint() string  { return f.hint }
func (f *failure) Unwrap() error { return f.error }
