package scenario

import (
	"fmt"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/sim"
)

// A Model is the fault model: what a target, set up for a scenario's size and options, claims to survive.
// It alone says whether a scenario is admitted. Seeds draw only what it admits, shrinking keeps what it admitted,
// the calm phase judges liveness only inside it, and a story says where a scenario leaves it.
type Model struct {
	System
	target   *Target
	scenario *Scenario
}

// Model returns the fault model for a scenario. It follows later changes to the scenario's Byzantine nodes,
// network and faults, but not to its size or options.
func (t *Target) Model(s *Scenario) (Model, error) {
	system, err := t.Prepare(s)
	return Model{system, t, s}, err
}

// A Breach is one way in which a scenario asks more of a target than it claims to survive.
type Breach struct {
	Text string // such as "2 Byzantine nodes; it tolerates 1"
	// Unsafe says that a correct implementation may then break any promise. Otherwise it may only stop serving.
	Unsafe bool

	rule   string
	excess int // how far the rule is broken, if that can be counted
}

// Covers reports whether the kind is one that the target claims to survive.
func (m *Model) Covers(k *faults.Kind) bool {
	return !k.OnRequest && !slices.Contains(m.Excludes, k.Name)
}

// Tolerates reports whether the target claims to survive so many Byzantine nodes.
func (m *Model) Tolerates(byzantine int) bool { return byzantine <= m.Byzantine }

// Expendable returns how many honest voters can be lost for good, with a quorum left.
func (m *Model) Expendable() int {
	s := m.scenario
	return s.Nodes - s.Byzantine.Named().Len() - m.Quorum(s.Nodes)
}

// Breaches returns every way in which the scenario leaves the model. It is admitted if there is none.
func (m *Model) Breaches() []Breach {
	return append(m.breaches(func(int) bool { return true }), m.lastingBreaches()...)
}

// Within reports whether the scenario leaves the model only in ways in which another does, and no further.
func (m *Model) Within(other []Breach) bool {
	for _, b := range m.Breaches() {
		if !slices.ContainsFunc(other, func(o Breach) bool { return o.rule == b.rule && o.excess >= b.excess }) {
			return false
		}
	}
	return true
}

// breaches returns those that hold whomever the roles of the faults come to mean.
// Of the plan, it looks only at the faults that count.
func (m *Model) breaches(counts func(index int) bool) (found []Breach) {
	s := m.scenario
	add := func(b Breach) {
		if !slices.Contains(found, b) {
			found = append(found, b)
		}
	}
	if count := s.Byzantine.Named().Len(); !m.Tolerates(count) {
		add(tooManyByzantine(count, m.Byzantine))
	}
	vocabulary := m.target.vocabulary(s)
	for _, name := range m.Excludes {
		if kind := vocabulary.Kind(name); m.happensByChance(kind) {
			add(uncovered(kind))
		}
	}
	for i := range s.Faults {
		if !counts(i) {
			continue
		}
		f := &s.Faults[i]
		switch kind := vocabulary.Kind(f.Do); {
		case kind == nil: // Validate reports it.
		case !m.Covers(kind):
			add(uncovered(kind))
		case m.disturbsForming(f):
			words := "a fault before " + sim.FormatDuration(m.FormsIn) + "; it needs that long to form"
			add(Breach{Text: words, Unsafe: true, rule: "forming"})
		case m.ClockBound > 0 && kind.Exceeds != nil && kind.Exceeds(f, m.ClockBound):
			words := fmt.Sprintf("a clock's %s; it relies on clocks that keep within %s of true speed", f.Do, m.ClockBound)
			add(Breach{Text: words, Unsafe: true, rule: "clock"})
		}
	}
	if roundTrip := m.roundTrip(); roundTrip > m.Timeout {
		words := fmt.Sprintf("a round trip with its syncs takes up to %s; its time-out is %s",
			sim.FormatDuration(roundTrip), sim.FormatDuration(m.Timeout))
		add(Breach{Text: words, rule: "round trip"})
	}
	if m.SlowestSync > 0 && s.Disk.Sync.Max > m.SlowestSync {
		words := fmt.Sprintf("a sync takes up to %s; with these options it needs them within %s",
			sim.FormatDuration(s.Disk.Sync.Max), sim.FormatDuration(m.SlowestSync))
		add(Breach{Text: words, rule: "sync"})
	}
	return found
}

// disturbsForming lets a fault on one message pass, since it has no time. Shrinking lists what chance did as such faults.
func (m *Model) disturbsForming(f *faults.Fault) bool {
	onOneMessage := f.When == "" && f.Nth != 0
	return f.At < m.FormsIn && !f.Then && !onOneMessage
}

// roundTrip returns the longest that a question and its answer take, with a sync at each end.
func (m *Model) roundTrip() time.Duration {
	return 2 * (m.scenario.Network.MaxLatency() + m.scenario.Disk.Sync.Max)
}

// slack returns how much longer each message or each sync could take, with progress still due.
func (m *Model) slack() time.Duration {
	slack := (m.Timeout - m.roundTrip()) / 2
	if m.SlowestSync > 0 {
		slack = min(slack, m.SlowestSync-m.scenario.Disk.Sync.Max)
	}
	return slack
}

func (m *Model) happensByChance(k *faults.Kind) bool {
	chance := plan.ChanceOf(k, &m.scenario.Network)
	return chance != nil && *chance > 0
}

func tooManyByzantine(count, tolerated int) Breach {
	limit := "none"
	if tolerated > 0 {
		limit = text.Number(tolerated)
	}
	words := text.Count(count, "Byzantine node") + "; it tolerates " + limit
	return Breach{Text: words, Unsafe: true, rule: "byzantine", excess: count - tolerated}
}

func uncovered(k *faults.Kind) Breach {
	return Breach{Text: "the fault " + k.Name + "; it does not claim to survive that", Unsafe: true, rule: "fault " + k.Name}
}

var partlyConnected = Breach{Text: "a node stays partly connected for ever; it promises no progress then", rule: "links"}

// lastingBreaches foresees what the faults that never end will leave, taking each to cost as many nodes as it names.
// The calm phase knows better, and uses [Model.damageBreach].
func (m *Model) lastingBreaches() (found []Breach) {
	s, lost, links := m.scenario, 0, false
	vocabulary := m.target.vocabulary(s)
	for i := range s.Faults {
		f := &s.Faults[i]
		kind := vocabulary.Kind(f.Do)
		if f.For == sim.Forever && kind != nil && !kind.Byzantine {
			lost += plan.Victims(f, s.Nodes) * max(f.Times, 1)
			links = links || !kind.Whole
		}
	}
	if lost > 0 && lost > m.Expendable() {
		found = append(found, Breach{Text: "faults that never end may leave no quorum", rule: "quorum"})
	}
	if links && !m.CutLinks {
		found = append(found, partlyConnected)
	}
	return found
}

// damageBreach says why no progress is due after damage that leaves some nodes sound, or nothing if it is.
func (m *Model) damageBreach(damage plan.Damage, sound sim.NodeSet, quorate bool) string {
	switch {
	case damage.Clients:
		return "a fault that never ends may keep clients from their answers"
	case !quorate:
		return noQuorum(sound)
	case damage.Links && !m.CutLinks:
		return partlyConnected.Text
	}
	return ""
}

func noQuorum(sound sim.NodeSet) string {
	if sound == 0 {
		return "faults that never end disturb every honest node"
	}
	return "the honest nodes that no lasting fault disturbs (" + sound.String() + ") are no quorum"
}
