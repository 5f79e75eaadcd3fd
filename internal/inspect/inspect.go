// Package inspect lets the simulator's own packages see inside a run: its events, its kernel, and what its plan
// and chance did. Looking changes nothing in the run.
package inspect

import (
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/roster"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/workload"
)

// Hooks are called as a run goes on. All are optional.
type Hooks struct {
	// Trace receives every event; with States, also each change in a node's described state.
	// The event is valid only during the call.
	Trace  func(*trace.Event)
	States bool
	// Observe receives every observation, also those of Byzantine nodes, and Ended every operation that ends.
	Observe func(*kernel.Instance, *trace.Observation)
	Ended   func(*workload.Call)
}

// Probes returns the hooks as package scenario takes them.
func (h Hooks) Probes() (probes scenario.Probes) {
	*hidden.Of(&probes) = h
	return probes
}

// Run is [scenario.Run] with hooks.
func Run(t *scenario.Target, s *scenario.Scenario, h Hooks) (*scenario.Result, error) {
	return scenario.Run(t, s, h.Probes())
}

// Start is [scenario.Start] with hooks.
func Start(t *scenario.Target, s *scenario.Scenario, h Hooks) (*scenario.Execution, error) {
	return scenario.Start(t, s, h.Probes())
}

// Kernel returns the simulated world of a run, until it is finished.
func Kernel(x *scenario.Execution) *kernel.Sim { return hidden.Of(x).Sim }

// Roster returns who leads in a run, and who belongs to it.
func Roster(x *scenario.Execution) *roster.Roster { return hidden.Of(x).Roster }

// Firings returns each start of a fault in a run that was traced.
func Firings(r *scenario.Result) []plan.Firing { return hidden.Of(r).Firings }

// Incidents returns what was done to single messages in a run that was traced.
func Incidents(r *scenario.Result) []links.Incident { return hidden.Of(r).Incidents }

// CopyEvidence gives a result the firings and incidents of another run of the same scenario.
func CopyEvidence(to, from *scenario.Result) { *hidden.Of(to) = *hidden.Of(from) }
