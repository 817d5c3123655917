package judge

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/skillvet/skillvet/vet"
)

const (
	maxAttempts = 4
	// maxWait is the longest Retry-After that is waited for.
	maxWait = time.Minute
	// maxReply is in tokens, and leaves room for a model that reasons first.
	maxReply = 8192
	minReply = 256
	// bytesPerToken errs on the side of more tokens.
	bytesPerToken = 3
	cacheVersion  = 1
)

// A kept is an answer as the cache holds it.
type kept struct {
	Version int    `json:"version"`
	Text    string `json:"text"`
	Input   int    `json:"input_tokens"`
	Output  int    `json:"output_tokens"`
}

// ask returns the opinions on one part, and adds its cost to the judgement.
func (j *Judge) ask(ctx context.Context, s *subject, part []piece, prompt string, judgement *vet.Judgement) ([]vet.Opinion, error) {
	file := j.cacheFile(s.asset.Digest, prompt)
	answer, cached := load(file)
	findings, err := j.brief.parse(answer.Text)
	if cached && err == nil {
		j.mu.Lock()
		j.usage.Cached++
		j.mu.Unlock()
	} else {
		if answer, findings, err = j.insist(ctx, part, prompt); err != nil {
			return nil, err
		}
		store(file, answer)
	}
	opinions, invented := ground(findings, part, s.asset.Path)
	judgement.Discarded += invented
	judgement.InputTokens += answer.Input
	judgement.OutputTokens += answer.Output
	return opinions, nil
}

// insist asks until an answer fits the schema. If some of its quotes are not in the files, the
// model is asked once more, and what it had right the first time is kept.
func (j *Judge) insist(ctx context.Context, part []piece, prompt string) (answer kept, findings []finding, err error) {
	answer.Version = cacheVersion
	reminder := ""
	for attempt := 1; ; attempt++ {
		got, err := j.spend(ctx, prompt+reminder)
		answer.Input, answer.Output = answer.Input+got.input, answer.Output+got.output
		var found []finding
		if err == nil {
			found, err = j.brief.parse(got.text)
		}
		if err == nil {
			if _, invented := ground(found, part, ""); invented == 0 || reminder != "" || attempt == maxAttempts {
				findings = append(findings, found...)
				text, err := json.Marshal(answerForm{Findings: append([]finding{}, findings...)})
				answer.Text = string(text)
				return answer, findings, err
			}
			for _, f := range found {
				if _, invented := ground([]finding{f}, part, ""); invented == 0 {
					findings = append(findings, f)
				}
			}
			reminder = quoteReminder
			continue
		}
		if err := j.backOff(ctx, err, attempt); err != nil {
			return answer, nil, err
		}
	}
}

// backOff waits before another attempt, or returns the error that ends them.
func (j *Judge) backOff(ctx context.Context, err error, attempt int) error {
	f, ok := errors.AsType[*failure](err)
	if !ok || ctx.Err() != nil {
		return errors.Join(ctx.Err(), err)
	}
	if !f.retry || attempt == maxAttempts || f.wait > maxWait {
		err := &failure{error: fmt.Errorf("the judge failed: %w", f.error), hint: f.hint}
		if attempt > 1 {
			err.error = fmt.Errorf("the judge failed after %d attempts: %w", attempt, f.error)
		}
		j.mu.Lock()
		defer j.mu.Unlock()
		if f.final && j.stopped == nil {
			j.stopped = &failure{error: f.error, hint: f.hint}
		}
		return err
	}
	wait := max(f.wait, j.pause<<(attempt-1))
	if j.config.Notify != nil {
		j.config.Notify(fmt.Sprintf("judge: %v; trying again in %v", f.error, wait))
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// spend makes one request, if the budget has room for it.
func (j *Judge) spend(ctx context.Context, prompt string) (reply, error) {
	estimate, limit := (len(j.brief.system)+len(prompt))/bytesPerToken, maxReply
	j.mu.Lock()
	err := j.stopped
	if spent := j.usage.Input + j.usage.Output; err == nil && j.config.Budget > 0 {
		if limit = min(limit, j.config.Budget-spent-j.reserved-estimate); limit < minReply {
			err = &failure{
				error: fmt.Errorf("the budget of %d tokens does not cover the next request: %d are spent, and it needs about %d", j.config.Budget, spent, estimate+minReply),
				hint:  "raise --judge-budget; the answers so far are cached",
			}
		}
	}
	if err != nil {
		j.mu.Unlock()
		return reply{}, err
	}
	j.reserved += estimate
	j.usage.Requests++
	j.mu.Unlock()

	got, err := j.post(ctx, prompt, limit)
	if got.answered && got.input <= 0 {
		// Without this, a server that reports no use would have no budget.
		got.input, got.output = estimate, len(got.text)/bytesPerToken
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.reserved -= estimate
	j.usage.Input += got.input
	j.usage.Output += max(0, got.output)
	return got, err
}

func (j *Judge) cacheFile(digest, prompt string) string {
	if j.config.Cache == "" {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q", digest, j.endpoint.url, j.config.Model, j.brief.system, prompt))
	return filepath.Join(j.config.Cache, fmt.Sprintf("%x.json", sum))
}

func load(file string) (answer kept, ok bool) {
	data, err := os.ReadFile(file)
	ok = err == nil && json.Unmarshal(data, &answer) == nil && answer.Version == cacheVersion
	return answer, ok
}

// store ignores failures: a missing or half-written answer only costs another request.
func store(file string, answer kept) {
	if data, err := json.Marshal(answer); err == nil && file != "" && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		_ = os.WriteFile(file, data, 0o600)
	}
}
