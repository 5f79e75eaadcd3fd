package recording

// This file bounds the memory that a long run takes, by keeping only a window of steps that ends at the failure.

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/scenario"
)

const (
	// Window is the most steps of a run that a recording holds whole.
	Window = 120_000
	// maxWindowEvents bounds the window too, for nodes that send or log a lot in each step.
	maxWindowEvents = 8 * Window
	// aftermath is how many steps are kept after the last operation of a history that is not linearizable.
	aftermath = Window / 100
	// narrowingShare makes Narrow give up one third.
	narrowingShare = 3
)

func (r *Recording) placeWindow() error {
	if r.Result.Events <= Window {
		r.LastStep = r.Result.Events
		return nil
	}
	last, err := r.lastStepToKeep()
	if err != nil {
		return err
	}
	r.FirstStep, r.LastStep = last-Window+1, last
	return nil
}

// lastStepToKeep finds the failure in a long run. Most checks stop the run where they fail. A history is judged
// only afterwards, so its failure is where the last operation that the violation names has ended.
func (r *Recording) lastStepToKeep() (int, error) {
	v := r.Result.Violation
	if v == nil {
		return Window, nil
	}
	var end time.Duration
	for _, place := range v.Operations {
		end = max(end, r.Result.History[place].End)
	}
	if end == 0 || len(v.Steps) > 0 {
		return r.Result.Events, nil
	}
	x, err := scenario.Start(r.Target, r.Scenario, scenario.Probes{})
	if err != nil {
		return 0, err
	}
	x.Advance(end)
	last := max(x.Abandon().Events+aftermath, Window)
	return min(last, r.Result.Events), nil
}

// LacksBeginning reports whether the run began before the window.
func (r *Recording) LacksBeginning() bool { return r.FirstStep > 1 }

// LacksEnd reports whether the run went on after the window.
func (r *Recording) LacksEnd() bool { return r.LastStep < r.Result.Events }

// Narrow gives up the oldest third of the window. It reports false if that changes nothing.
func (r *Recording) Narrow() bool {
	had := len(r.Events)
	start := slices.IndexFunc(r.Events, func(e Event) bool { return e.Step >= r.FirstStep })
	if start < 0 {
		return false
	}
	oldestKept := r.Events[start+(had-start)/narrowingShare]
	// Whole steps go, unless the first one alone has flooded the window.
	flooded := oldestKept.Step == r.Events[start].Step
	r.FirstStep = oldestKept.Step
	r.Events = slices.DeleteFunc(r.Events, func(e Event) bool {
		tooOld := e.Step < oldestKept.Step || flooded && e.ID < oldestKept.ID
		return tooOld && !r.isLandmark(&e.Event)
	})
	return len(r.Events) < had
}

// isLandmark reports whether an event is kept even if it lies before the window.
func (r *Recording) isLandmark(e *trace.Event) bool {
	v := r.Result.Violation
	switch e.Kind {
	case trace.FaultEvent, trace.HealEvent, trace.CalmEvent:
		return true
	case trace.InvokeEvent, trace.ReturnEvent, trace.FailEvent, trace.AbandonEvent:
		return v != nil && slices.Contains(v.Operations, e.Nth)
	case trace.ObservedEvent:
		switch e.Observation.Kind {
		case trace.Enters, trace.Leads, trace.StopsLeading, trace.Crashes, trace.Restarts:
			return true
		}
		return v != nil && slices.Contains(v.Steps, e.Step)
	}
	return false
}
