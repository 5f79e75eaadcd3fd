package scenario

import (
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/roster"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/workload"
)

// The simulator's own packages see more of a run, through internal/inspect.
type (
	hooks = hidden.Field[struct {
		Trace   func(*trace.Event)
		States  bool
		Observe func(*kernel.Instance, *trace.Observation)
		Ended   func(*workload.Call)
	}]
	machinery = hidden.Field[struct {
		Sim    *kernel.Sim
		Roster *roster.Roster
	}]
	relay    = hidden.Field[clients.NewRelay]
	evidence = hidden.Field[struct {
		Firings   []plan.Firing
		Incidents []links.Incident
	}]
)
