package scenario_test

import (
	"io"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/report/page"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

func slipInStart(*faults.Action) func()     { panic("slip") }
func slipInUndo()                           { panic("slip") }
func slipInStep(_, _, _ any) (bool, any)    { panic("slip") }
func slipInDraw(*workload.Draw) workload.Op { panic("slip") }
func slipInHandler()                        { panic("slip") }

func TestAPanicIsBlamedOnItsAuthor(t *testing.T) {
	service := *workload.Adder
	service.Name, service.Model = "own", &porcupine.Model{Init: func() any { return nil }, Step: slipInStep}
	target := toy(false, alone(true))
	undrawable := *workload.KV
	undrawable.Name, undrawable.Draw = "undrawable", slipInDraw
	target.Services = []*workload.Service{&service, &undrawable}
	target.Faults = []*faults.Kind{
		{Name: "start", Start: slipInStart},
		{Name: "undo", Takes: faults.KeyFor, Start: func(*faults.Action) func() { return slipInUndo }},
		{Name: "handler", Start: func(a *faults.Action) func() { kernel.Of(a.Nodes()[0]).Do(slipInHandler); return nil }},
	}
	plan := func(f faults.Fault) func(*scenario.Scenario) {
		return func(s *scenario.Scenario) { s.Faults = []faults.Fault{f} }
	}
	for _, c := range []struct {
		edit func(*scenario.Scenario)
		want string
	}{
		{plan(faults.Fault{Do: "start", At: ms}), "the fault start panics in scenario_test.slipInStart: slip"},
		{plan(faults.Fault{Do: "start", When: "receives"}), "the fault start panics in scenario_test.slipInStart: slip"},
		{plan(faults.Fault{Do: "undo", For: ms}), "the fault undo panics in scenario_test.slipInUndo: slip"},
		{plan(faults.Fault{Do: "handler", At: ms}), "n1 panics in scenario_test.slipInHandler: slip"},
		{func(s *scenario.Scenario) { s.Workload.Service = "undrawable" }, "the service panics in scenario_test.slipInDraw: slip"},
		{
			func(s *scenario.Scenario) { s.Workload.Service = "own" },
			"the model of the service own panics in scenario_test.slipInStep: slip",
		},
	} {
		r := run(t, target, c.edit)
		require.Equal(t, checkers.Panic, r.Check(), c.want)
		assert.Equal(t, c.want, r.Violation.Message)

		s := scenario.New(target)
		c.edit(s)
		assert.NoError(t, page.Write(io.Discard, target, s), "its story and page can be made")
	}
}

func TestAStartThatReturnsNilIsNamed(t *testing.T) {
	target := &scenario.Target{Name: "toy", Setup: func(*scenario.Config) (scenario.System, error) {
		return scenario.System{Timeout: 100 * ms, Start: func(*sim.Env) sim.Node { return nil }}, nil
	}}
	require.Equal(t, "n1 panics in Start: it returned nil, and must return the node", run(t, target, nil).Violation.Message)
}
