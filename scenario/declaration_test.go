package scenario_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/workload"
)

func TestMistakesInATargetAreNamed(t *testing.T) {
	system := func(edit func(*scenario.System)) func(*scenario.Target) {
		return func(target *scenario.Target) {
			setup := target.Setup
			target.Setup = func(c *scenario.Config) (scenario.System, error) {
				s, err := setup(c)
				edit(&s)
				return s, err
			}
		}
	}
	start, tell := func(*faults.Action) func() { return nil }, func(*faults.Liar, any) any { return nil }
	for want, edit := range map[string]func(*scenario.Target){
		"has no Name":                   func(x *scenario.Target) { x.Name = "" },
		"Invariants[0] needs Name and":  func(x *scenario.Target) { x.Invariants = []scenario.Invariant{{Name: "own"}} },
		"Services[0] needs Name, Draw":  func(x *scenario.Target) { x.Services = []*workload.Service{{Name: "own"}} },
		"Faults[0] needs Name and":      func(x *scenario.Target) { x.Faults = []*faults.Kind{{Name: "own"}} },
		`the fault "crash" is built in`: func(x *scenario.Target) { x.Faults = []*faults.Kind{{Name: "crash", Start: start}} },
		"Lies[0] needs Name and Tell":   func(x *scenario.Target) { x.Lies = []faults.Lie{{Name: "own"}} },
		`the lie own: unknown message type "Vot"; did you mean "Vote"?`: func(x *scenario.Target) {
			x.MessageTypes, x.Lies = []string{"Vote"}, []faults.Lie{{Name: "own", Messages: []string{"Vot"}, Tell: tell}}
		},
		`Excludes: unknown fault "crashes"`: system(func(s *scenario.System) { s.Excludes = []string{"crashes"} }),
		"a Timeout of 10ns":                 system(func(s *scenario.System) { s.Timeout = 10 }),
	} {
		target := toy(false, alone(true))
		edit(target)
		assert.ErrorContains(t, target.Validate(scenario.New(target)), want)
	}
}
