package firn

import "time"

var processStart = time.Now()

// steady is a clock that nobody can set.
func steady() time.Duration { return time.Since(processStart) }

// timeline judges the wall clock against the steady one. Its times count from 1970.
type timeline struct {
	offset  time.Duration // The wall clock less the steady one, when last trusted.
	latest  time.Duration
	suspect bool
}

// read gives the time that ids carry now. A suspect time reaches no id.
func (t *timeline) read(config *Config) (time.Duration, *Error) {
	// In this order, a pause between the two readings cannot look like a step forward.
	wall := config.wall()
	carried := steady() + t.offset
	t.suspect = wall-carried > config.ForwardTolerance
	now := wall
	if t.suspect {
		now = carried
	}
	if behind := t.latest - now; behind > config.RollbackTolerance {
		return 0, failure(ErrClockMovedBackwards, "the clock is %v behind a time already seen",
			behind.Round(time.Millisecond)).after(behind - config.RollbackTolerance)
	}
	t.offset += now - carried
	t.latest = most(t.latest, now)
	return now, nil
}
