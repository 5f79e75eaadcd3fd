package watchdog

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"time"
)

// The environment variables that set the limits.
const (
	HangVariable   = "QUORUMSIM_HANG"
	MemoryVariable = "QUORUMSIM_MEMORY_MB"
)

// Limits are how far nodes may go. Zero is no limit.
type Limits struct {
	Patience time.Duration // for one event
	MemoryMB uint64        // of live heap
}

// FromEnvironment returns the limits that the user has set, or else limits that no sound node comes near.
func FromEnvironment() (Limits, error) {
	hang, memory := cmp.Or(os.Getenv(HangVariable), "10s"), cmp.Or(os.Getenv(MemoryVariable), "2048")
	patience, err := time.ParseDuration(hang)
	if err != nil || patience < 0 {
		return Limits{}, fmt.Errorf("%s=%.40q is not a time such as 30s, or 0 for no limit", HangVariable, hang)
	}
	megabytes, err := strconv.ParseUint(memory, 10, 32)
	if err != nil {
		return Limits{}, fmt.Errorf("%s=%.40q is not a number of megabytes such as 4096, or 0 for no limit", MemoryVariable, memory)
	}
	return Limits{patience, megabytes}, nil
}
