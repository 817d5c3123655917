package inventory

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/skillvet/skillvet/heuristics"
	"github.com/skillvet/skillvet/vet"
	"github.com/skillvet/skillvet/vet/inventory/internal/handshake"
)

const (
	defaultBudget = 10 * time.Second
	ledgerVersion = 1
	maxLedger     = 256 << 20
	notStarted    = "not_started"
)

// A ledger is the content of handshakes.json.
type ledger struct {
	Version int               `json:"version"`
	Servers map[string]record `json:"servers"`
}

// A record is the last handshake with one declaration. It keeps the verdict, because the
// descriptions in it are masked and so cannot be vetted again.
type record struct {
	Signature string      `json:"signature"`
	At        string      `json:"signature_at"`
	Offers    []Offer     `json:"tools"`
	Verdict   vet.Verdict `json:"verdict"`
	Score     int         `json:"score"`
	Findings  []Finding   `json:"findings"`
}

// shakeHands gives each server its signature: a new one if asked, and otherwise the stored one.
func (s *survey) shakeHands() {
	file := filepath.Join(s.xdg("XDG_STATE_HOME", ".local/state"), "vet", "handshakes.json")
	stored, readErr := readLedger(file)
	if readErr != nil {
		s.Warnings = append(s.Warnings, Warning{file, cause(readErr).Error() + ", so it is neither used nor replaced", "delete it to start afresh"})
	}
	fresh := make([]*record, len(s.servers))
	if s.opts.Handshake {
		var wanted []int
		for i, d := range s.servers {
			if !isOff(d.seen.Enabled) {
				wanted = append(wanted, i)
			}
		}
		inParallel(wanted, func(i int) { fresh[i] = s.shake(s.servers[i]) })
	}
	for i, d := range s.servers {
		last, known := stored.Servers[d.key]
		if now := fresh[i]; now != nil {
			if known {
				d.seen.Changes = changes(last.Offers, now.Offers)
			}
			last, known, stored.Servers[d.key] = *now, true, *now
		}
		if known {
			d.Signature, d.SignatureAt, d.Offers = last.Signature, last.At, last.Offers
			d.weigh(last.Verdict, last.Score, last.Findings)
		}
		if e := d.seen.HandshakeError; e != nil {
			s.Warnings = append(s.Warnings, Warning{d.seen.Path, "server " + d.seen.Name + ": " + e.Message, e.Hint})
		}
	}
	if readErr == nil && s.ctx.Err() == nil && slices.ContainsFunc(fresh, func(r *record) bool { return r != nil }) {
		if err := writeLedger(file, stored); err != nil {
			s.warn(file, "the signatures were not stored: %v", cause(err))
		}
	}
}

// shake returns nil after a failure, which it notes in the occurrence.
func (s *survey) shake(d *declared) *record {
	if s.ctx.Err() != nil {
		return nil
	}
	if why := s.objection(d); why != "" {
		d.seen.HandshakeError = &HandshakeError{notStarted, why + ", so it was not started", hintFor(notStarted)}
		return nil
	}
	l := s.launchOf(d)
	d.seen.Withheld = l.withheld
	ctx, cancel := context.WithTimeout(s.ctx, cmp.Or(s.opts.HandshakeTimeout, defaultBudget))
	defer cancel()
	items, failure := handshake.List(ctx, l.Server)
	if failure != nil {
		d.seen.HandshakeError = &HandshakeError{failure.Reason, failure.Message, hintFor(failure.Reason)}
		return nil
	}
	d.seen.Handshake = true

	r := &record{At: time.Now().UTC().Format(time.RFC3339)}
	whole := sha256.New()
	// A server may repeat what it was given.
	show := func(text string) string { return heuristics.Mask(l.secrets.hide(text)) }
	for _, item := range items {
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %s", item.Kind, item.Name, item.Description, item.Detail))
		whole.Write(sum[:])
		r.Offers = append(r.Offers, Offer{Kind: item.Kind, Name: show(item.Name), Description: show(item.Description), Digest: fmt.Sprintf("sha256:%x", sum)})
	}
	judged := s.assessOffers(items, r.Offers)
	r.Signature, r.Verdict, r.Score, r.Findings = fmt.Sprintf("sha256:%x", whole.Sum(nil)), judged.Verdict, judged.Score, judged.Findings
	return r
}

// objection says why a server that is not turned off must still not be started, or "".
func (s *survey) objection(d *declared) string {
	if d.Verdict == vet.Malicious {
		return "its declaration is Malicious"
	}
	toggles := d.setup.Launch.Toggles
	if d.plugin != nil {
		if d.plugin.Verdict == vet.Malicious {
			return "its plugin is Malicious"
		}
		toggles = slices.Concat(toggles, d.setup.Plugins.Toggles)
	}
	for _, toggle := range toggles {
		if _, err := readDocument(s.path(d.setup, toggle.File)); err != nil && !isAbsent(err) {
			return "a file that could turn it off cannot be read"
		}
	}
	return ""
}

func hintFor(reason string) string {
	switch reason {
	case handshake.Unauthorized:
		return "vet cannot use your client's sign-in: declare a header with a valid key, and set any variable that it names"
	case handshake.Unreachable:
		return "start the server, or check its URL, its certificate and your proxy"
	case handshake.NotFound:
		return "check the command and cwd: a bare name is looked up on PATH, and a relative path starts at cwd"
	case handshake.Timeout:
		return "allow more time, as in `vet inventory --handshake --handshake-timeout 30s`"
	case notStarted:
		return "review it, or turn it off in its client"
	}
	return "run its command or request its URL yourself to see the answer"
}

func changes(before, after []Offer) (list []Offer) {
	index := func(offers []Offer) (names, digests map[string]bool) {
		names, digests = map[string]bool{}, map[string]bool{}
		for _, o := range offers {
			names[o.Kind+" "+o.Name], digests[o.Digest] = true, true
		}
		return names, digests
	}
	oldNames, oldDigests := index(before)
	newNames, _ := index(after)
	for _, o := range after {
		if o.Change = "added"; oldNames[o.Kind+" "+o.Name] {
			o.Change = "changed"
		}
		if !oldDigests[o.Digest] {
			list = append(list, o)
		}
	}
	for _, o := range before {
		if o.Change = "removed"; !newNames[o.Kind+" "+o.Name] {
			list = append(list, o)
		}
	}
	return list
}

func readLedger(file string) (ledger, error) {
	empty := ledger{Version: ledgerVersion, Servers: map[string]record{}}
	data, err := readFile(file, maxLedger)
	if isAbsent(err) {
		return empty, nil
	} else if err != nil {
		return empty, err
	}
	var stored ledger
	if json.Unmarshal(data, &stored) != nil || stored.Version != ledgerVersion || stored.Servers == nil {
		return empty, fmt.Errorf("not a record of handshakes in version %d", ledgerVersion)
	}
	return stored, nil
}

func writeLedger(file string, l ledger) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(file), ".handshakes-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	encoder := json.NewEncoder(draft)
	encoder.SetIndent("", "  ")
	if err := errors.Join(encoder.Encode(l), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), file)
}
