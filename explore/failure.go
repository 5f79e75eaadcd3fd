package explore

import (
	"github.com/quorumsim/quorumsim/scenario"
)

// A Failure is one distinct way in which a campaign failed, as simtest.Find returns it.
type Failure struct {
	Check   string
	Message string   // what the check said of one of the seeds
	Count   int64    // of seeds that fail this way
	Seeds   []uint64 // the lowest of them, in order

	Seed     uint64             // the one that Scenario was made from
	Scenario *scenario.Scenario // with its outcome recorded
	Shrunk   *Shrunk            // nil if it was not shrunk
}
