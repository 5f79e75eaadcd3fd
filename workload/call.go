package workload

import "time"

// A Call is an operation in the history. Its retries are part of it. Op.At is when it began.
//
// In the calm phase, when the faults have ended, a client is owed a result. If it gets none, it performs
// the same operation again, which is another Call.
type Call struct {
	Request
	Service *Service

	Outcome Outcome
	Result  string        // if it returned
	Reason  string        // why it failed or was given up, if anyone said
	End     time.Duration // zero while it waits

	// The stamps number the calls and returns of a history from 1, and so order them strictly, which times do not.
	// A failure counts as a return. ReturnStamp is the highest int64 if the operation may yet take effect.
	CallStamp, ReturnStamp int64
}

// Returned reports whether the operation has a result.
func (c *Call) Returned() bool { return c.Outcome == Returned }

// Precedes reports whether the operation had returned or failed before another began.
func (c *Call) Precedes(other *Call) bool { return c.ReturnStamp < other.CallStamp }

// An Outcome is how an operation has ended, as its client knows it.
type Outcome uint8

// The outcomes. In Jepsen's histories, Returned is :ok, Failed is :fail, and the other two are :info.
const (
	Waiting  Outcome = iota // it has not ended, and may take effect
	Returned                // it took effect, and has a result
	Failed                  // it did not and will not take effect
	GivenUp                 // the client went on without a result; it may have taken effect, or may yet
)

// String returns "waiting", "returned", "failed" or "given up".
func (o Outcome) String() string {
	return [...]string{Waiting: "waiting", Returned: "returned", Failed: "failed", GivenUp: "given up"}[o]
}
