package explore

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A Generator makes the scenario that a seed names. It is safe for concurrent use.
type Generator struct {
	Target *scenario.Target
	Pins   Pins

	kinds  []allowance
	marks  []string
	pinned []string // for each scenario
}

// NewGenerator reports an error if the pins do not fit the target.
func NewGenerator(t *scenario.Target, pins Pins) (*Generator, error) {
	pins, err := pins.Resolve(t)
	if err != nil {
		return nil, err
	}
	g := &Generator{Target: t, Pins: pins, pinned: pins.names()}
	_, g.marks = t.Names()
	if g.kinds, err = pins.kinds(t); err != nil {
		return nil, err
	}
	s, err := g.Scenario(0)
	if err != nil {
		return nil, err
	}
	if g.onlyByzantineKinds() && s.Byzantine == "" {
		return nil, errors.New("only a Byzantine node can do those faults; ask for one with --byzantine 1")
	}
	return g, t.Validate(s)
}

func (g *Generator) onlyByzantineKinds() bool {
	return len(g.kinds) > 0 && !slices.ContainsFunc(g.kinds, func(k allowance) bool { return !k.Byzantine })
}

// A draft is a scenario while it is being drawn.
type draft struct {
	faults.Draw
	g        *Generator
	s        *scenario.Scenario
	model    scenario.Model
	warm     time.Duration // episodes wait this long, so that there is something to lose
	echoes   bool          // some leader will hear old answers
	uniform  bool
	palette  []*faults.Kind // the few kinds that this seed uses
	benign   []*faults.Kind // that this seed may use
	operator *faults.Kind   // one of the target's own, which then goes along with most episodes

	rand sim.Rand
}

// Scenario returns the scenario that a seed names.
func (g *Generator) Scenario(seed uint64) (*scenario.Scenario, error) {
	d := &draft{g: g, s: scenario.New(g.Target), uniform: g.Pins.Strategy == Uniform, rand: sim.NewRand(seed, 'g')}
	d.s.Seed, d.s.Pinned, d.Rand = seed, slices.Clone(g.pinned), &d.rand
	if err := d.cluster(); err != nil {
		return nil, err
	}
	d.Timeout, d.ClockBound = d.model.Timeout, d.model.ClockBound
	d.byzantine()
	d.timing()
	d.workload()
	d.plan()
	return d.s, nil
}

// draws is how often a seed tries to find options that the target takes together.
const draws = 200

func (d *draft) cluster() (err error) {
	t, pins, s := d.g.Target, &d.g.Pins, d.s
	if s.Workload.Service = cmp.Or(pins.Service, s.Workload.Service); pins.Service == "" && !d.uniform && len(t.Services) > 1 {
		s.Workload.Service = sim.Pick(d.Rand, t.Services...).Name
	}
	s.Options = make(map[string]string, len(t.Options))
	if len(t.Faults) > 0 && !d.uniform && d.Rand.OneIn(3) {
		d.operator = d.choose(t.Faults, 1)[0]
	}
	least := 0
	if pins.Byzantine != nil {
		least = *pins.Byzantine
	}
	for try := range draws {
		vary := !d.uniform || try > 0
		if vary {
			s.Nodes = sim.Pick(d.Rand, t.Nodes.OrDefault().Draw...)
		}
		// Quorums of an even size and of the sizes next to it overlap least, so that is where a change is dangerous.
		if d.operator != nil && d.operator.Spares && try == 0 && d.Rand.OneIn(2) {
			s.Nodes += s.Nodes % 2
		}
		if least > 0 {
			s.Nodes = max(s.Nodes, min(least+2, t.Nodes.OrDefault().Max), least)
		}
		s.Nodes = cmp.Or(pins.Nodes, s.Nodes)
		for i := range t.Options {
			o := &t.Options[i]
			if pinned, ok := pins.Options[o.Name]; ok {
				s.Options[o.Name] = pinned
			} else if vary && len(o.Draw) > 0 {
				s.Options[o.Name] = sim.Pick(d.Rand, o.Draw...)
			}
		}
		d.model, err = t.Model(s)
		if err == nil {
			d.makeRoomFor(least)
			return nil
		}
	}
	return err
}

// makeRoomFor adds nodes until the target tolerates so many Byzantine ones, if the size is not pinned and any size does.
func (d *draft) makeRoomFor(byzantine int) {
	if d.model.Tolerates(byzantine) || d.g.Pins.Nodes != 0 {
		return
	}
	t, s, drawn := d.g.Target, d.s, d.s.Nodes
	// No known protocol needs more than five nodes for each Byzantine one, and one more.
	for s.Nodes < min(5*byzantine+1, t.Nodes.OrDefault().Max) {
		s.Nodes++
		if model, err := t.Model(s); err == nil && model.Tolerates(byzantine) {
			d.model = model
			return
		}
	}
	s.Nodes = drawn
}

// byzantine picks the faulty nodes. The first nodes are likelier, for protocols that rotate their leader begin there.
func (d *draft) byzantine() {
	count := d.model.Byzantine
	switch {
	case d.g.Pins.Byzantine != nil:
		count = *d.g.Pins.Byzantine
	case !slices.ContainsFunc(d.g.kinds, func(k allowance) bool { return k.Byzantine }):
		count = 0
	case d.uniform || count == 0:
	case d.Rand.OneIn(5) && !d.g.onlyByzantineKinds():
		count = 0
	case d.Rand.OneIn(3):
		count = 1 + d.Rand.IntN(count)
	}
	var faulty sim.NodeSet
	for faulty.Len() < count {
		among := sim.FirstNodes(d.s.Nodes)
		if !d.uniform {
			among &= sim.FirstNodes(faulty.Len() + sim.Pick(d.Rand, 1, 1, 2, 2, d.s.Nodes))
		}
		faulty |= sim.SetOf((among &^ faulty).Pick(d.Rand))
	}
	if faulty != 0 {
		d.s.Byzantine = faults.Name(slices.Collect(faulty.All())...)
	}
}

// share returns a part of the time scale, in whole microseconds.
func (d *draft) share(of sim.Ratio) time.Duration {
	return max(of.Of(d.Timeout).Truncate(time.Microsecond), time.Microsecond)
}

const percent = sim.Percent

// timing draws the healthy network and disk, and how long the faults go on. A round trip stays well within
// a time-out, as liveness needs; slower messages are faults.
func (d *draft) timing() {
	s, r := d.s, d.Rand
	if d.uniform {
		s.Network.Latency, s.Disk.Sync = sim.Range{Min: d.share(percent), Max: d.share(5 * percent)}, sim.Range{Max: d.share(percent)}
		s.Calm = cmp.Or(d.g.Pins.Duration, 20*d.Timeout)
		return
	}
	slowest := d.share(sim.Pick[sim.Ratio](r, 1, 1, 3, 3, 8, 8, 16) * percent)
	s.Network.Latency = sim.Range{Min: (slowest / sim.Pick[time.Duration](r, 2, 10, 10, 50)).Truncate(time.Microsecond), Max: slowest}
	s.Network.Distribution = sim.Pick(r, "", "", "", network.Distributions[1], network.Distributions[2])
	s.Network.InOrder = !d.model.InOrder && r.OneIn(8)
	s.Network.Encode = d.g.Target.Messages.Recode != nil && r.OneIn(32)
	if r.OneIn(8) {
		from := sim.ID(1 + r.IntN(s.Nodes))
		s.Network.Links = []network.Link{{From: from, Latency: sim.Range{Min: d.share(8 * percent), Max: d.share(16 * percent)}}}
	}
	if r.OneIn(3) {
		s.Disk.Sync.Max = d.share(sim.Pick[sim.Ratio](r, 1, 2, 6) * percent)
		s.Disk.Sync.Min = (s.Disk.Sync.Max / 4).Truncate(time.Microsecond)
	}
	d.warm = d.Timeout * sim.Pick[time.Duration](r, 0, 2, 3, 3, 3, 3, 3, 3, 4, 4, 4, 4)
	s.Calm = cmp.Or(d.g.Pins.Duration, d.warm+d.Timeout*sim.Pick[time.Duration](r, 5, 7, 10, 14, 20))
	d.warm = min(d.warm, s.Calm/2)
}

func (d *draft) workload() {
	w, r := &d.s.Workload, d.Rand
	if d.uniform {
		w.Clients, w.Keys, w.Think, w.Roam, w.Attempts = 3, 2, sim.Range{Max: d.Timeout}, 50*percent, 3
	} else {
		w.Clients, w.Keys = sim.Pick(r, 1, 2, 2, 3, 3, 4), sim.Pick(r, 1, 1, 1, 2)
		w.Reads, w.Roam = sim.Pick[sim.Ratio](r, 0, 20, 50, 50, 70)*percent, sim.Pick[sim.Ratio](r, 0, 30, 100, 100)*percent
		w.Think = sim.Range{Max: d.share(sim.Pick[sim.Ratio](r, 30, 100, 200, 400, 800) * percent)}
		w.Timeout, w.Attempts = d.share(sim.Pick[sim.Ratio](r, 50, 100, 200)*percent), sim.Pick(r, 0, 1, 2)
		w.Timeout = min(w.Timeout, clients.MaxTimeout)
		if d.model.Outstanding > 1 && r.OneIn(3) {
			w.Outstanding = 2 + r.IntN(min(d.model.Outstanding, 4)-1)
		}
	}
	w.Clients = cmp.Or(d.g.Pins.Clients, w.Clients)
	w.Operations = min(w.Clients*(2+int(2*d.s.Calm/w.Think.Max)), clients.MaxOperations)
}
