package flow

import (
	"sync"

	"github.com/skillvet/skillvet/heuristics/internal/ir"
	"github.com/skillvet/skillvet/heuristics/internal/slab"
	"github.com/skillvet/skillvet/heuristics/signal"
)

// A memory holds the commonest things that an engine makes, and passes to the next engine.
// It keeps them all alive meanwhile, so it is not for values with a text of any length.
type memory struct {
	store  ir.Store
	values slab.Of[value]
	texts  slab.Of[string]
	lists  slab.Of[*value]
	// emitted is the room that the last engine had for signals.
	emitted []signal.Signal
}

// maxEmitted bounds the room for signals that is passed on.
const maxEmitted = 4096

var memories = sync.Pool{New: func() any { return new(memory) }}

// Close ends the use of the engine, and of every program and slice that it returned.
func (e *Engine) Close() {
	e.store.Reset()
	e.values.Reset()
	e.texts.Reset()
	e.lists.Reset()
	if e.emitted = nil; cap(e.signals) <= maxEmitted {
		clear(e.signals)
		e.emitted = e.signals[:0]
	}
	memories.Put(e.memory)
	*e = Engine{}
}

// blank is unknown, from the engine's memory.
func (m *memory) blank() *value { return m.values.Brief() }

// word is text, for a string that is short or is part of a program.
func (m *memory) word(s string) *value {
	v := m.values.Brief()
	v.texts = m.texts.Make(1)
	v.texts[0] = s
	return v
}

// madeFrom is derived, from the engine's memory.
func (m *memory) madeFrom(from ...*value) *value {
	v := m.values.Brief()
	v.taints = taintsOf(from...)
	return v
}

// standingFor is an unknown value that stands for a name, from the engine's memory.
func (m *memory) standingFor(symbol string) *value {
	v := m.values.Brief()
	v.symbol = symbol
	return v
}
