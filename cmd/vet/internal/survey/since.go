package survey

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/skillvet/skillvet/corpus"
	"github.com/skillvet/skillvet/vet"
)

// Read calls visit with each result in JSON Lines, and with the place of its line.
func Read(in io.Reader, visit func(r corpus.Result, offset int64, size int) error) error {
	lines := bufio.NewReader(in)
	for number, offset := 1, int64(0); ; number++ {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(bytes.TrimSpace(line)) > 0 {
			var r corpus.Result
			if err := r.UnmarshalJSON(line); err != nil {
				return fmt.Errorf("line %d is not a result: %w", number, err)
			}
			if err := visit(r, offset, len(line)); err != nil {
				return err
			}
		}
		if offset += int64(len(line)); err != nil {
			return nil
		}
	}
}

// A Baseline is the results of an earlier run, which stay in their file.
type Baseline struct {
	file io.ReaderAt
	// bySource and byName lead to the lines that have not been paired yet.
	bySource, byName map[string][]*line
	left             int
}

type line struct {
	offset int64
	size   int
	paired bool
}

// A Change says how an entry differs from its baseline.
type Change struct {
	// Status is "new", "worse" or "gained", in that order of precedence.
	Status string `json:"status"`
	// OldVerdict is empty, and OldScore nil, for an entry that had no report.
	OldVerdict  vet.Verdict           `json:"old_verdict,omitempty"`
	OldScore    *int                  `json:"old_score,omitempty"`
	NewFindings []string              `json:"new_findings,omitempty"`
	Gained      []vet.AssetCapability `json:"gained,omitempty"`
}

// The statuses of a change.
const (
	New    = "new"
	Worse  = "worse"
	Gained = "gained"
)

// ReadBaseline indexes a file of results, which must stay open.
func ReadBaseline(file io.ReaderAt) (*Baseline, error) {
	b := &Baseline{file: file, bySource: map[string][]*line{}, byName: map[string][]*line{}}
	err := Read(io.NewSectionReader(file, 0, math.MaxInt64), func(r corpus.Result, offset int64, size int) error {
		l := &line{offset: offset, size: size}
		if b.bySource[r.Source] = append(b.bySource[r.Source], l); r.Name != "" {
			b.byName[r.Name] = append(b.byName[r.Name], l)
		}
		b.left++
		return nil
	})
	if err == nil && b.left == 0 {
		err = errors.New("it holds no result")
	}
	return b, err
}

// Gone counts the earlier results that no entry has been compared with.
func (b *Baseline) Gone() int { return b.left }

// Compare returns nil for an entry that is no worse and can do no more. Entries are paired
// by source, or else by name, so a marketplace may be read from another place or commit.
func (b *Baseline) Compare(now corpus.Result) (*Change, error) {
	l := takeLine(b.bySource, now.Source)
	if l == nil {
		l = takeLine(b.byName, now.Name)
	}
	if l == nil {
		return &Change{Status: New}, nil
	}
	b.left--
	text := make([]byte, l.size)
	if _, err := b.file.ReadAt(text, l.offset); err != nil {
		return nil, err
	}
	var then corpus.Result
	if err := then.UnmarshalJSON(text); err != nil {
		return nil, err
	}
	return compare(then.Report, now.Report), nil
}

func takeLine(lines map[string][]*line, key string) *line {
	for len(lines[key]) > 0 {
		l := lines[key][0]
		if lines[key] = lines[key][1:]; !l.paired {
			l.paired = true
			return l
		}
	}
	return nil
}

func compare(then, now *vet.Report) *Change {
	switch {
	case then == nil && now == nil:
		return nil
	case then == nil:
		return &Change{Status: New}
	}
	c := &Change{Status: Worse, OldVerdict: then.Verdict, OldScore: &then.Score}
	if now == nil {
		return c
	}
	difference := vet.Compare(then, now)
	added := slices.DeleteFunc(difference.NewFindings, func(f vet.Finding) bool { return f.Severity == vet.Info && rank(f.Verdict) <= 0 })
	for _, f := range added {
		c.NewFindings = append(c.NewFindings, f.ID)
	}
	switch c.Gained = difference.Gained; {
	case rank(now.Verdict) > rank(then.Verdict), now.Score < then.Score, then.Complete && !now.Complete, len(added) > 0:
		return c
	case len(c.Gained) > 0:
		c.Status = Gained
		return c
	}
	return nil
}
