package simtest

import (
	"fmt"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/search/audit"
	"github.com/quorumsim/quorumsim/internal/search/distill"
	"github.com/quorumsim/quorumsim/scenario"
)

// shrink returns a failing scenario as a failure, made small if it fails the same way each time.
func (z *fuzzer) shrink(s *scenario.Scenario, check, message string) *explore.Failure {
	z.t.Helper()
	s.Recorded = scenario.Recorded{Check: check}
	f := &explore.Failure{Check: check, Message: message, Count: 1, Seeds: []uint64{s.Seed}, Seed: s.Seed, Scenario: s}
	if !distill.Replayable(z.target, check) {
		return f
	}
	tr := openTrail(z.t, scenarioTrail)
	tr.holdScenario(z.target, s)
	shrunk, err := explore.Shrink(z.t.Context(), z.target, s)
	if err == nil {
		f.Scenario = shrunk.Scenario
		f.Shrunk = shrunk
	} else {
		s.Recorded.Check = checkers.Determinism // The audit then looks harder.
	}
	r, err := scenario.Run(z.target, f.Scenario, scenario.Probes{})
	if err == nil {
		if v := audit.Run(z.target, f.Scenario, r).Violation; v != nil {
			f.Check = v.Check
			f.Message = v.Message
		}
	}
	tr.close()
	f.Scenario.Recorded.Check = f.Check
	return f
}

func (z *fuzzer) tell(f *explore.Failure) string {
	told := explain(z.target, f.Scenario, f.Check, f.Message, f.Seed)
	if f.Shrunk != nil {
		told += f.Shrunk.String() + "\n"
	}
	return told + listing(z.target, f.Scenario)
}

// failOn saves a failure and ends the test, if there is one.
func (z *fuzzer) failOn(f *explore.Failure) {
	z.t.Helper()
	if f == nil {
		return
	}
	path, err := distill.Save(z.target, f, savedIn(z.t.Name()))
	if err != nil {
		z.t.Fatalf("\n%snot saved: %v\nrerun: %s", z.tell(f), err, command(z.t.Name(), fmt.Sprint("-sim.seed=", f.Seed)))
	}
	z.t.Fatalf("\n%ssaved as %s\nrerun: %s", z.tell(f), path, command(z.t.Name(), "-sim.replay="+path))
}
