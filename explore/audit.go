package explore

import (
	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/scenario"
)

// auditOneIn is how rarely a passing seed is run twice. A failing one always is.
const auditOneIn = 64

// Audit runs a scenario again. It returns the first result if the second is the same,
// and otherwise a failure of determinism.
func Audit(t *scenario.Target, s *scenario.Scenario, first *scenario.Result) *scenario.Result {
	second, err := scenario.Run(t, s, scenario.Probes{})
	if err == nil && second.Record() == first.Record() {
		return first
	}
	failed := *first
	failed.Verdict = scenario.Fail
	failed.Violation = &checkers.Violation{Check: checkers.Determinism, Message: "two runs of the scenario differ"}
	return &failed
}
