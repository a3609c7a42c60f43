package firn

import "time"

// longestPause is how long a process may stand still before it counts as copied.
const longestPause = 5 * time.Second

var processStart = time.Now()

// steady is a clock that nobody can set.
func steady() time.Duration { return time.Since(processStart) }

// reading is both clocks. The wall clock's times count from 1970.
type reading struct {
	wall, steady time.Duration
	offset       time.Duration // The wall clock less the steady one.
}

func (c *Config) readClocks() reading {
	// The steady clock is read on both sides, so that a pause cannot look like a jump.
	before := c.SteadyClock()
	wall := time.Duration(c.Clock().UnixNano())
	return reading{wall, c.SteadyClock(), wall - before}
}

func (r reading) isLongAfter(last reading) bool {
	return most(r.wall-last.wall, most(r.steady-last.steady, last.steady-r.steady)) > longestPause
}

// timeline judges the wall clock against the steady one.
type timeline struct {
	offset  time.Duration // As when the wall clock was last trusted.
	latest  time.Duration
	suspect bool
}

// judge gives the time that ids carry now. A suspect time reaches no id.
func (t *timeline) judge(clocks reading, config *Config) (time.Duration, *Error) {
	carried := clocks.steady + t.offset
	if t.suspect = clocks.wall-carried > config.ForwardTolerance; t.suspect {
		t.latest = most(t.latest, carried)
		return t.latest, nil
	}
	if behind := t.latest - clocks.wall; behind > config.RollbackTolerance {
		return 0, failure(ErrClockMovedBackwards, "the clock is %v behind a time already seen",
			behind.Round(time.Millisecond)).after(behind - config.RollbackTolerance)
	}
	t.offset, t.latest = clocks.offset, most(t.latest, clocks.wall)
	return clocks.wall, nil
}
