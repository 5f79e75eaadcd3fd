package latency

import (
	"time"
)

// An Outcome is how a trial ended. All but Finished count as unfinished.
type Outcome string

// The outcomes.
const (
	Finished   Outcome = "finished"
	Unfinished Outcome = "unfinished" // it reached its limit, or used up its budget of events
	Unsteady   Outcome = "unsteady"   // the cluster never kept a leader and served a write, so none was taken away
	Failed     Outcome = "failed"     // it broke a check
)

// A Trial is one loss of a leader.
type Trial struct {
	Seed    uint64
	Outcome Outcome
	At      time.Duration // when the leader was taken away
	Took    time.Duration // from then to the trial's end, or to where it was given up
	Epochs  uint64        // terms or views that the survivors went through
	// Check and Message say what a failed trial broke.
	Check, Message string `json:",omitempty"`
}
