package campaign

import (
	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/scenario"
)

// A Death is the error of a worker whose process was ended by a run. The worker can be used again,
// and the campaign goes on around that seed.
type Death struct {
	Seed      uint64
	Violation checkers.Violation
	// Unknown, in place of a violation, is why the run has no verdict: the nodes are not to blame for its death.
	Unknown string

	// Target and Scenario say what ran, if the worker knows.
	Target   *scenario.Target
	Scenario *scenario.Scenario
}

func (d *Death) Error() string {
	if d.Unknown != "" {
		return d.Unknown
	}
	return d.Violation.Message
}
