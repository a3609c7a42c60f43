//go:build !amd64

package firn

func cpuCounter() uint64 { return 0 }

func cpuCounterIsTrusted() bool { return false }
