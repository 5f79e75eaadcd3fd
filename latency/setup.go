package latency

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A Fault is a way to take the leader away, for good.
type Fault string

// The faults. The last two make a node Byzantine.
const (
	Crash      Fault = "crash"
	Isolate    Fault = "isolate" // from the other nodes; clients still reach it
	Pause      Fault = "pause"
	Silent     Fault = "silent"
	Equivocate Fault = "equivocate" // it tells [scenario.Target.Equivocation] to half of the survivors
)

func (f Fault) byzantine() bool { return f == Silent || f == Equivocate }

// An End is what stops a trial's clock.
type End string

// The ends.
const (
	// Leader is when every survivor has received a message that a new leader sent as leader.
	Leader End = "leader"
	// Served is when a client that began to write at the moment of the fault has an answer.
	Served End = "served"
)

// A Setup is the conditions of a trial. What is zero takes its default.
type Setup struct {
	Nodes   int
	Options map[string]string // the target's
	Network sim.Range         // the one-way delay; by default that of a scenario, 1ms..5ms
	Sync    sim.Range         // how long a disk's sync takes
	Loss    sim.Ratio         // of messages

	// Down is how many nodes the fault takes: the leader and those numbered after it, which are the next
	// leaders where they take turns. By default it is Byzantine, or else 1.
	Down int
	// Byzantine is how many of those same nodes are Byzantine. By default it is as many as the fault needs.
	Byzantine int
	Fault     Fault // by default Crash, or Silent if there are Byzantine nodes
	Until     End   // by default Leader
	// Limit is how long after the fault a trial is given up. By default it is the target's
	// [scenario.System.Deadline], or 1,000 of its time-outs if it promises none.
	Limit time.Duration

	Preset string // the target's preset whose Stage comes before the fault
}

// setOption leaves the map that the setup had alone, for other setups may share it.
func (s *Setup) setOption(t *scenario.Target, name, value string) error {
	o, err := t.Option(name)
	if err != nil {
		return err
	}
	options := map[string]string{}
	maps.Copy(options, s.Options)
	options[o.Name], err = meaning(o, value)
	s.Options = options
	return err
}

// spellOut replaces each shorthand among the options by what it stands for.
func (s *Setup) spellOut(t *scenario.Target) error {
	given := s.Options
	s.Options = nil
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if err := s.setOption(t, name, given[name]); err != nil {
			return err
		}
	}
	return nil
}

const (
	patience = 1000 // time-outs: for a steady state, and for a trial where the target has no deadline
	maxLimit = 24 * time.Hour
)

// fillIn gives all but the limit their defaults.
func (s *Setup) fillIn(usual *scenario.Scenario) error {
	if s.Fault == "" && s.Byzantine > 0 {
		s.Fault = Silent
	}
	s.Fault = cmp.Or(s.Fault, Crash)
	s.Until = cmp.Or(s.Until, Leader)
	s.Nodes = cmp.Or(s.Nodes, usual.Nodes)
	s.Network = cmp.Or(s.Network, usual.Network.Latency)
	s.Down = cmp.Or(s.Down, s.Byzantine, 1)
	// Setting the two words again checks them, and gives them their usual letter case.
	if err := s.set("faults", string(s.Fault)); err != nil {
		return err
	}
	if s.Fault.byzantine() {
		s.Byzantine = cmp.Or(s.Byzantine, s.Down)
	}
	return s.set("until", string(s.Until))
}

func (s *Setup) check(t *scenario.Target) error {
	switch {
	case s.Down < 1 || s.Byzantine < 0:
		return errors.New("the numbers of nodes that are down and Byzantine cannot be negative")
	case max(s.Down, s.Byzantine) >= s.Nodes:
		return fmt.Errorf("with %d of %s down or Byzantine, none is left to lead", max(s.Down, s.Byzantine), text.Count(s.Nodes, "node"))
	case s.Fault.byzantine() && s.Byzantine < s.Down:
		return fmt.Errorf("the fault %s needs all %d nodes that are down to be Byzantine, not %d", s.Fault, s.Down, s.Byzantine)
	case s.Fault == Equivocate && t.Equivocation == "":
		return fmt.Errorf("%s has no lie by which a leader equivocates", t.Name)
	case s.Limit < 0 || s.Limit > maxLimit:
		return fmt.Errorf("a trial's limit must be above zero and at most %.0fh", maxLimit.Hours())
	case s.Network.Min < 0 || s.Network.Min > s.Network.Max || s.Sync.Min < 0 || s.Sync.Min > s.Sync.Max:
		return fmt.Errorf("the ranges of delay (%s) and sync time (%s) must rise", s.Network, s.Sync)
	}
	return nil
}

// FindPreset returns the target's preset of that name, in any letter case.
func FindPreset(t *scenario.Target, name string) (*scenario.Preset, error) {
	var names []string
	for i, p := range t.Presets {
		if strings.EqualFold(p.Name, name) {
			return &t.Presets[i], nil
		}
		names = append(names, p.Name)
	}
	return nil, text.Unknown(t.Name+" preset", name, names)
}
