package explore

import (
	"cmp"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// triggersOf returns the observations at which faults are aimed, each as often as it should be drawn.
func triggersOf(t *scenario.Target) (triggers []string) {
	var marks, sends, receives []string
	for _, m := range t.Marks {
		marks = append(marks, m.Name)
	}
	for _, name := range t.MessageTypes {
		sends, receives = append(sends, "sends "+name), append(receives, "receives "+name)
	}
	const unit = 24
	add := func(weight int, general sim.Kind, specific ...string) {
		if specific == nil {
			specific = []string{general.String()}
		}
		for i := range max(weight*unit, len(specific)) {
			triggers = append(triggers, specific[i%len(specific)])
		}
	}
	add(6, sim.Leads)
	add(2, sim.Enters)
	add(2, sim.Commits)
	add(1, sim.Applies)
	add(1, sim.Syncs)
	add(1, sim.Restarts)
	add(5, sim.Marks, marks...)
	add(3, sim.Sends, sends...)
	add(2, sim.Receives, receives...)
	return triggers
}

// plan draws the faults.
func (d *draft) plan() {
	s, r := d.s, d.Rand
	var benign, byzantine []*faults.Kind
	for _, k := range d.g.kinds {
		switch {
		case !k.named && slices.Contains(d.system.Excludes, k.Name):
		case !k.Byzantine:
			benign = append(benign, k.Kind)
		case s.Byzantine != "":
			byzantine = append(byzantine, k.Kind)
		}
	}
	if d.uniform {
		d.uniformPlan(slices.Concat(benign, byzantine))
		return
	}
	d.background(benign)
	palette := d.choose(benign, sim.Pick(r, 1, 2, 2, 3, 3, 5))
	d.addSpares(palette)
	d.InOrder = d.InOrder || s.Network.InOrder

	var triggers [3]string
	for i := range triggers {
		triggers[i] = sim.Pick(r, d.g.triggers...)
	}
	aimed := sim.Pick[sim.Ratio](r, 0, 50, 80, 100) * percent
	draw := func(kind *faults.Kind) {
		if r.Chance(aimed) {
			d.triggered(kind, sim.Pick(r, triggers[:]...))
		} else {
			d.timed(kind)
		}
	}
	for _, kind := range d.choose(byzantine, sim.Pick(r, 1, 1, 2, 3)) {
		if r.OneIn(4) {
			draw(kind)
		} else {
			d.add(kind, faults.Fault{For: sim.Pick(r, 0, sim.Forever)})
		}
	}
	if len(palette) > 0 {
		for range d.scaled(sim.Pick(r, 2, 3, 4, 6, 9)) {
			draw(sim.Pick(r, palette...))
		}
		d.lasting(benign)
	}
}

// scaled returns a number of faults, in proportion if the run was asked to be longer than runs usually are.
func (d *draft) scaled(count int) int {
	return min(count*max(int(d.s.Calm/(24*d.Timeout)), 1), faults.MaxFaults/2)
}

func (d *draft) uniformPlan(kinds []*faults.Kind) {
	n := &d.s.Network
	for _, k := range kinds {
		if chance := d.chanceOf(k); chance != nil {
			*chance, n.DelayBy = percent, sim.Range{Max: 2 * d.Timeout}
		}
	}
	d.addSpares(kinds)
	for i := 0; i < d.scaled(10) && len(kinds) > 0; i++ {
		d.timed(sim.Pick(d.Rand, kinds...))
	}
}

// chanceOf returns the network's chance of doing to any message what a kind does to some.
func (d *draft) chanceOf(k *faults.Kind) *sim.Ratio {
	switch n := &d.s.Network; k.Name {
	case "drop":
		return &n.Loss
	case "duplicate":
		return &n.Duplicate
	case "delay":
		return &n.Delay
	}
	return nil
}

func (d *draft) background(kinds []*faults.Kind) {
	n := &d.s.Network
	for _, k := range kinds {
		if chance := d.chanceOf(k); chance != nil && d.Rand.OneIn(2) {
			*chance = sim.Pick[sim.Ratio](d.Rand, 1, 3, 10, 25) * percent
		}
	}
	if n.Duplicate > 0 || n.Delay > 0 {
		n.DelayBy.Max = d.share(sim.Pick[sim.Ratio](d.Rand, 30, 100, 200, 400) * percent)
	}
}

// choose returns some kinds, drawn by weight. One may come up twice.
func (d *draft) choose(kinds []*faults.Kind, count int) (chosen []*faults.Kind) {
	total := 0
	for _, k := range kinds {
		total += cmp.Or(k.Weight, 2)
	}
	for range min(count, total) {
		n := d.Rand.IntN(total)
		for _, k := range kinds {
			if n -= cmp.Or(k.Weight, 2); n < 0 {
				chosen = append(chosen, k)
				break
			}
		}
	}
	return chosen
}

// addSpares adds nodes for the kinds that can use them, and so settles what the faults can speak of.
func (d *draft) addSpares(kinds []*faults.Kind) {
	t := d.g.Target
	if slices.ContainsFunc(kinds, func(k *faults.Kind) bool { return k.Spares }) {
		d.s.Spares = min(sim.Pick(d.Rand, 0, 1, 1, 2), t.Nodes.OrDefault().Max-d.s.Nodes)
	}
	d.vocabulary = t.Vocabulary(d.s)
	d.vocabulary.Messages, d.Vocabulary = t.MessageTypes, &d.vocabulary
}

func (d *draft) lasts() time.Duration { return d.Span(50*percent, 800*percent) }

func (d *draft) timed(kind *faults.Kind) {
	d.add(kind, faults.Fault{At: d.Rand.Between(0, d.s.Calm-d.Timeout), For: d.lasts()})
}

func (d *draft) triggered(kind *faults.Kind, when string) {
	r := d.Rand
	f := faults.Fault{When: when, For: d.lasts(), Nth: sim.Pick(r, 0, 0, 0, 2, 3), Times: sim.Pick(r, 0, 0, 2, 3, 6)}
	if !r.OneIn(3) {
		f.At = r.Between(0, d.s.Calm*2/3)
	}
	if r.OneIn(2) {
		f.After = r.Between(0, d.s.Network.Latency.Max*sim.Pick[time.Duration](r, 1, 2, 4))
	}
	d.add(kind, f)
}

func (d *draft) add(kind *faults.Kind, f faults.Fault) {
	d.s.Faults = append(d.s.Faults, f)
	last := len(d.s.Faults) - 1
	drawn := &d.s.Faults[last]
	if drawn.Do = kind.Name; (kind.Needs|kind.Takes)&faults.KeyFor == 0 {
		drawn.For = 0
	}
	if !kind.Draw(&d.Draw, drawn) {
		d.s.Faults = d.s.Faults[:last]
	}
}

// lasting sometimes adds a fault that the calm phase does not heal, where a quorum can do without its node.
func (d *draft) lasting(kinds []*faults.Kind) {
	s, r := d.s, d.Rand
	if !r.OneIn(5) || s.Nodes-d.Byzantine.Len()-1 < d.system.Quorum(s.Nodes) {
		return
	}
	f := faults.Fault{Do: sim.Pick(r, "crash", "crash", "isolate"), At: r.Between(0, s.Calm), For: sim.Forever}
	if f.Node = sim.Pick(r, faults.Leader, faults.Leader, faults.Follower); d.system.CutLinks && r.OneIn(2) {
		f.Do, f.From, f.To, f.Node = sim.Pick(r, "cut", "one-way"), faults.Leader, faults.Follower, ""
		if r.OneIn(2) {
			f.From, f.To = f.To, f.From
		}
	}
	if slices.ContainsFunc(kinds, func(k *faults.Kind) bool { return k.Name == f.Do }) {
		s.Faults = append(s.Faults, f)
	}
}
