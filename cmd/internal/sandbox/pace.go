package sandbox

import (
	"runtime/debug"
	"runtime/metrics"
)

const (
	// garbage is what a worker allocates between collections while it has room.
	// One ordinary skill needs no collection.
	garbage = 64 << 20
	// roomy is the memory that a worker keeps within, until its live heap needs more.
	roomy = 144 << 20
	// smallestHeap is where the runtime starts to collect at 100 percent.
	smallestHeap = 4 << 20
)

// A pacer keeps the collector rare on a small heap and the peak low on a large one, which
// no one setting does. Changing a setting stops the world, so it remembers them.
type pacer struct {
	percent int
	limit   int64
}

// adjust follows the live heap. The collector works harder near a job's memory limit,
// before the worker gives up.
func (p *pacer) adjust(memory int64) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), smallestHeap)
	if percent := int(max(100, 100*garbage/live)); percent != p.percent {
		p.percent = percent
		debug.SetGCPercent(percent)
	}
	if limit := min(max(roomy, live+live/4+garbage/4), memory/4*3); limit != p.limit {
		p.limit = limit
		debug.SetMemoryLimit(limit)
	}
}
