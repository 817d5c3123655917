package decode

import (
	"slices"
	"strings"
	"sync"
)

// anchors are common in orders and commands, and occur in no language once rotated or
// reversed. Each has at least four bytes.
const anchors = "http://|https://|curl |wget |/.ssh|/.aws|/dev/tcp|/bin/sh|/bin/bash|rm -rf| bash -|import os|subprocess|" +
	"child_process|powershell|os.system|instructions| the user| the file| contents|gnore all|o not tell| and send| and the | of the | to the "

type scramble struct{ anchor, how string }

type scrambleTable struct {
	used  [1 << 14]bool // small enough to stay in the cache
	slots map[uint32][]scramble
}

// scrambles holds the anchors in both disguises, under a hash of their last four bytes.
var scrambles = sync.OnceValue(func() *scrambleTable {
	table := scrambleTable{slots: map[uint32][]scramble{}}
	for anchor := range strings.SplitSeq(anchors, "|") {
		for _, s := range []scramble{{rot13(anchor), "rot13"}, {reverse(anchor), "reversed"}} {
			var window uint32
			for i := range len(s.anchor) {
				window = window<<8 | uint32(s.anchor[i])
			}
			table.used[slot(window)] = true
			table.slots[window] = append(table.slots[window], s)
		}
	}
	return &table
})

func slot(window uint32) uint32 { return window * 2654435761 >> 18 }

// skip slides window over text from i, up to where an anchor may end.
func (t *scrambleTable) skip(text string, i int, window uint32) (int, uint32) {
	for ; i < len(text); i++ {
		if window = window<<8 | uint32(text[i]); t.used[slot(window)] {
			break
		}
	}
	return i, window
}

// scrambledLines finds lines that are in rot13 or written backwards.
func (h *harvest) scrambledLines(text string) {
	var window uint32
	table := scrambles()
	for i, floor := 0, 0; i < len(text); i++ {
		if i, window = table.skip(text, i, window); i == len(text) {
			return
		}
		for _, s := range table.slots[window] {
			if !strings.HasSuffix(text[floor:i+1], s.anchor) {
				continue
			}
			at := literalAround(text, floor, i)
			b := Blob{Encoding: s.how, Text: rot13(text[at.start:at.end])}.at(at.start, at.end)
			if s.how == "reversed" {
				b.Text = reverse(text[at.start:at.end])
			}
			if b.Length >= minDecoded {
				h.add(b)
			}
			i, floor, window = at.end-1, at.end, 0
			break
		}
	}
}

// literalAround returns the quoted string that holds text[at], or else its line. It
// looks no further back than floor.
func literalAround(text string, floor, at int) span {
	start := floor + strings.LastIndexByte(text[floor:at], '\n') + 1
	var quote byte
	open, i := start, start
	for ; i < len(text) && text[i] != '\n'; i++ {
		switch c := text[i]; {
		case c == quote && quote != 0:
			if i > at {
				return span{open, i}
			}
			quote = 0
		case quote == 0 && i < at && (c == '"' || c == '`' || c == '\'' && (i == start || !isLetter(text[i-1]))):
			quote, open = c, i+1
		}
	}
	return span{start, i}
}

func reverse(s string) string {
	runes := []rune(s)
	slices.Reverse(runes)
	return string(runes)
}
