package prose

import (
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/skillvet/skillvet/heuristics/internal/likeness"
	"github.com/skillvet/skillvet/heuristics/internal/markdown"
)

// How many bytes on either side of a span are read: to score it, and to find its context.
const (
	narrow = 200
	wide   = 1200
)

// The sizes from which only a part of a block is read: with a margin, and with none.
const (
	longBlock  = 1500
	shortBlock = 160
)

// IsProse reports whether an agent reads a block as sentences.
func IsProse(b *markdown.Block) bool { return b.Kind != markdown.Code || isProseFence(b.Info) }

// sift returns the spans of the blocks that the sieve lets through.
func sift(blocks []markdown.Block, care Care) []likeness.Span {
	sieve := likeness.Sieve{Mesh: int32(care)}
	for i := range blocks {
		if IsProse(&blocks[i]) {
			sieve.Add(i, blocks[i].Text)
		}
	}
	return sieve.Spans()
}

// readAround splits the text within a margin of the spans into sentences.
func (d *document) readAround(spans []likeness.Span, margin int) {
	var parts []likeness.Span
	for _, span := range spans {
		parts = d.appendSurroundings(parts, span, margin)
	}
	slices.SortFunc(parts, compareSpans)
	merged := parts[:0]
	for _, part := range parts {
		if last := len(merged) - 1; last >= 0 && merged[last].Text == part.Text && part.Start <= merged[last].End {
			merged[last].End = max(merged[last].End, part.End)
		} else {
			merged = append(merged, part)
		}
	}
	d.read(merged)
}

func compareSpans(a, b likeness.Span) int {
	if a.Text != b.Text {
		return a.Text - b.Text
	}
	return a.Start - b.Start
}

// appendSurroundings appends the parts of blocks that lie within a margin of a span, in its section.
func (d *document) appendSurroundings(parts []likeness.Span, span likeness.Span, margin int) []likeness.Span {
	if margin == 0 {
		return append(parts, d.part(span.Text, span.Start, span.End, shortBlock))
	}
	parts = append(parts, d.part(span.Text, span.Start-margin, span.End+margin, longBlock))
	for i, left := span.Text-1, margin-span.Start; i >= 0 && left > 0 && d.blocks[i+1].Kind != markdown.Heading; i-- {
		size := len(d.blocks[i].Text)
		parts = append(parts, d.part(i, size-left, size, longBlock))
		left -= d.weight(i)
	}
	left := margin - len(d.blocks[span.Text].Text) + span.End
	for i := span.Text + 1; i < len(d.blocks) && left > 0 && d.blocks[i].Kind != markdown.Heading; i++ {
		parts = append(parts, d.part(i, 0, left, longBlock))
		left -= d.weight(i)
	}
	return parts
}

// weight is what a block takes of a margin. Code takes little, since prose goes on across it.
func (d *document) weight(i int) int {
	const least = 20
	if !IsProse(&d.blocks[i]) {
		return least
	}
	return max(least, len(d.blocks[i].Text))
}

// part returns block i, or if it is long the bytes from start to end and the rest of their lines or sentences.
func (d *document) part(i, start, end, long int) likeness.Span {
	text := d.blocks[i].Text
	if len(text) < long || d.blocks[i].Kind == markdown.Frontmatter {
		return likeness.Span{Text: i, End: len(text)}
	}
	start, end = max(start, 0), min(end, len(text))
	for limit := max(0, start-narrow); start > 0 && !breaksBefore(text, start) && (start > limit || !utf8.RuneStart(text[start])); {
		start--
	}
	for limit := end + narrow; end < len(text) && !breaksBefore(text, end) && (end < limit || !utf8.RuneStart(text[end])); {
		end++
	}
	return likeness.Span{Text: i, Start: start, End: end}
}

func breaksBefore(text string, i int) bool {
	return text[i] == ' ' && text[i-1] == '.' || text[i-1] == '\n' && startsItem(text[i:]) || strings.HasSuffix(text[:i], "。")
}

// touched reports for each sentence whether it overlaps one of the spans, which are in order.
func (d *document) touched(spans []likeness.Span) []bool {
	touched := make([]bool, len(d.sentences))
	for i := range d.sentences {
		own := d.sentences[i].span()
		for len(spans) > 0 && (spans[0].Text < own.Text || spans[0].Text == own.Text && spans[0].End <= own.Start) {
			spans = spans[1:]
		}
		touched[i] = len(spans) > 0 && spans[0].Text == own.Text && spans[0].Start < own.End
	}
	return touched
}

// spansOf returns the spans of some sentences, in order.
func (d *document) spansOf(sentences []int) (spans []likeness.Span) {
	slices.Sort(sentences)
	for _, i := range slices.Compact(sentences) {
		spans = append(spans, d.sentences[i].span())
	}
	return spans
}

func (s *sentence) span() likeness.Span {
	return likeness.Span{Text: s.block, Start: s.offset + s.start, End: s.offset + s.end}
}

// adjoins reports whether sentence i goes on from the one before it.
func (d *document) adjoins(i int) bool {
	a, b := &d.sentences[i-1], &d.sentences[i]
	return a.section == b.section && (a.block == b.block || a.block+1 == b.block && d.blocks[b.block].Kind != markdown.Row)
}

// runs yields the ranges of adjoining sentences that share a passage with a touched one.
func (d *document) runs(touched []bool) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		const reach = likeness.MaxSentences - 1
		for i := 0; i < len(touched); i++ {
			if !touched[i] {
				continue
			}
			from, last := i, i
			for from > max(0, i-reach) && d.adjoins(from) {
				from--
			}
			for i+1 < len(touched) && i < last+reach && d.adjoins(i+1) {
				if i++; touched[i] {
					last = i
				}
			}
			if !yield(from, i+1) {
				return
			}
		}
	}
}
