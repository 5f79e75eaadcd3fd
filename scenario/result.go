package scenario

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/workload"
)

// A Verdict is the outcome of a run or a campaign.
type Verdict string

// The verdicts. Unknown means that nothing failed, but that this says too little:
// a budget ran out, the run was abandoned, or no operation completed.
const (
	Pass    Verdict = "pass"
	Fail    Verdict = "fail"
	Unknown Verdict = "unknown"
)

// What any run can reach, besides the target's marks, "fault KIND" and "lie NAME".
const (
	ReachedOperation     = "operation completed"
	ReachedUnderFaults   = "operation completed under faults"
	ReachedLeaderChange  = "leader change"
	ReachedByzantine     = "byzantine node"
	ReachedLostWrite     = "unsynced write lost"
	ReachedLivenessCheck = "liveness judged"
)

// A Result is what became of a run.
type Result struct {
	Verdict   Verdict
	Violation *checkers.Violation // if it failed
	Reason    string              // why it is unknown

	Fingerprint Fingerprint
	Events      int
	Messages    int // delivered
	Simulated   time.Duration
	Calm        time.Duration // when the calm phase began, or would have
	Timeout     time.Duration // the target's time scale
	Reached     []string      // in no particular order
	History     []*workload.Call

	Completed int           // operations that returned
	Idle      []faults.Idle // the faults that changed nothing
	Unjudged  string        // why liveness was not judged; empty if it was

	evidence
}

const noOperation = "no operation completed, so the service was not tested"

// Empty reports whether the verdict is unknown only because no operation completed.
func (r *Result) Empty() bool { return r.Reason == noOperation }

// Check returns the name of the check that failed, or nothing.
func (r *Result) Check() string {
	if r.Violation == nil {
		return ""
	}
	return r.Violation.Check
}

// Record returns what a scenario file keeps of the result.
func (r *Result) Record() Recorded { return Recorded{r.Check(), r.Fingerprint.String()} }

// A Fingerprint is a hash of everything that happened in a run.
type Fingerprint uint64

// String returns sixteen hexadecimal digits.
func (f Fingerprint) String() string { return fmt.Sprintf("%016x", uint64(f)) }
