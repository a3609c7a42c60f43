package firn

import (
	"sync"
	"time"
)

// counter is a clock that only says whether a short span has passed. Reading the steady clock costs
// more than the rest of an id, so it is the CPU's counter where that can be trusted.
type counter struct {
	cpu      bool
	perMilli uint64 // It errs low, so that a span ends early and never late.
}

var (
	measureOnce sync.Once
	measured    = counter{perMilli: uint64(time.Millisecond)}
)

func processCounter() counter {
	measureOnce.Do(func() {
		if !cpuCounterIsTrusted() {
			return
		}
		began, first := steady(), cpuCounter()
		time.Sleep(time.Millisecond)
		last, ended := cpuCounter(), steady()
		if last > first && ended > began {
			measured = counter{true, (last - first) * uint64(time.Millisecond) / uint64(ended-began)}
		}
	})
	return measured
}

func (c counter) read() uint64 {
	if c.cpu {
		return cpuCounter()
	}
	return uint64(steady())
}

// in is how far the counter moves in a span of at most a millisecond.
func (c counter) in(span time.Duration) uint64 {
	return uint64(least(span, time.Millisecond)) * c.perMilli / uint64(time.Millisecond)
}
