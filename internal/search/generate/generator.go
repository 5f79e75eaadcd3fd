package generate

import (
	"errors"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/search/steer"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// Constraints are what is not left to the seed, checked and in its usual spelling. What is zero is drawn.
type Constraints struct {
	Nodes     int
	Byzantine *int
	Clients   int
	Service   string
	Options   map[string]string
	Duration  time.Duration // before the calm phase

	Kinds   []AllowedKind // all that may be drawn
	Uniform bool          // draw by the baseline strategy
	Pinned  []string      // for [scenario.Scenario.Pinned]
}

// An AllowedKind is a kind of fault that may be drawn.
type AllowedKind struct {
	*faults.Kind
	// Demanded says that it was asked for by name, and so is drawn even if the target does not claim to survive it.
	Demanded bool
}

// A Generator makes the run that a seed names. It is safe for concurrent use.
type Generator struct {
	// Steering, if set, goes on deciding each run after its start has been drawn.
	Steering steer.Steering

	target *scenario.Target
	fixed  Constraints
	marks  []string
}

// New reports an error if the constraints leave no scenario that the target takes.
func New(t *scenario.Target, fixed Constraints) (*Generator, error) {
	g := &Generator{target: t, fixed: fixed}
	_, g.marks = t.Names()
	s, err := g.draw(0)
	if err != nil {
		return nil, err
	}
	if g.allowsOnlyByzantineKinds() && s.Byzantine == "" {
		return nil, errors.New("only a Byzantine node can do those faults; ask for one with --byzantine 1")
	}
	return g, t.Validate(s)
}

// Run makes a seed's run. The scenario that it returns gives the same run again, with no steering.
func (g *Generator) Run(seed uint64) (*scenario.Scenario, *scenario.Result, error) {
	s, err := g.draw(seed)
	if err != nil {
		return nil, nil, err
	}
	return g.Steering.Play(g.target, s)
}

// Scenario returns the scenario of a seed's run. Only a run that is steered has to be made for that.
func (g *Generator) Scenario(seed uint64) (*scenario.Scenario, error) {
	if g.Steering == nil {
		return g.draw(seed)
	}
	s, _, err := g.Run(seed)
	return s, err
}

func (g *Generator) allowsByzantineKind() bool {
	return slices.ContainsFunc(g.fixed.Kinds, func(k AllowedKind) bool { return k.Byzantine })
}

func (g *Generator) allowsOnlyByzantineKinds() bool {
	allowsBenignKind := slices.ContainsFunc(g.fixed.Kinds, func(k AllowedKind) bool { return !k.Byzantine })
	return g.allowsByzantineKind() && !allowsBenignKind
}

// A draft is a scenario while it is being drawn.
type draft struct {
	*Generator
	faults.Draw // what the kinds know of it

	s      *scenario.Scenario
	model  scenario.Model
	stream sim.Rand // behind Draw.Rand

	warmUp       time.Duration  // before the first episode
	benignKinds  []*faults.Kind // all that honest nodes may suffer in this seed
	chosenKinds  []*faults.Kind // the few of them that its anyFault episodes use
	featuredKind *faults.Kind   // one of the target's own that goes with most episodes, or nil
	holdsReplies bool           // some leader will get replies when it no longer leads
}

func (g *Generator) draw(seed uint64) (*scenario.Scenario, error) {
	d := &draft{Generator: g, s: scenario.New(g.target), stream: sim.NewRand(seed, 'g')}
	d.Rand = &d.stream
	d.s.Seed = seed
	d.s.Pinned = slices.Clone(g.fixed.Pinned)
	if err := d.drawCluster(); err != nil {
		return nil, err
	}
	d.Timeout = d.model.Timeout
	d.ClockBound = d.model.ClockBound
	d.drawByzantineNodes()
	if g.fixed.Uniform {
		d.drawUniformly()
	} else {
		d.drawNetwork()
		d.drawDisk()
		d.drawLength()
		d.drawClients()
		d.drawPlan()
	}
	d.waitUntilFormed()
	d.avoidUnreported()
	return d.s, nil
}

// timeouts returns so many of the target's time-outs.
func (d *draft) timeouts(n int) time.Duration { return time.Duration(n) * d.Timeout }

// percentOfTimeout returns a part of the target's time-out, in whole microseconds and at least one.
func (d *draft) percentOfTimeout(n int) time.Duration {
	return max(percent(n).Of(d.Timeout).Truncate(time.Microsecond), time.Microsecond)
}

// A span is a range of times, in percent of the target's time-out.
type span struct{ low, high int }

func (d *draft) rangeOf(s span) sim.Range {
	return sim.Range{Min: d.percentOfTimeout(s.low), Max: d.percentOfTimeout(s.high)}
}
