package firn

import (
	"os"
	"strings"
)

func cpuCounter() uint64

// Linux offers the counter as a clock only while it finds it steady and in step across cores.
func cpuCounterIsTrusted() bool {
	sources, err := os.ReadFile("/sys/devices/system/clocksource/clocksource0/available_clocksource")
	return err == nil && strings.Contains(" "+string(sources), " tsc ")
}
