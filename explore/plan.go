package explore

import (
	"cmp"
	"slices"
	"sync"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/sim"
)

// A plan grows in a recycled slice, and is then copied at its true size.
var sparePlans = sync.Pool{New: func() any { return new([]faults.Fault) }}

// plan draws the faults.
func (d *draft) plan() {
	s, r := d.s, d.Rand
	benign, byzantine := make([]*faults.Kind, 0, len(d.g.kinds)), []*faults.Kind(nil)
	for _, k := range d.g.kinds {
		switch {
		case !k.named && !d.model.Covers(k.Kind):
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
	scratch := sparePlans.Get().(*[]faults.Fault)
	s.Faults = (*scratch)[:0]
	defer func() {
		*scratch, s.Faults = s.Faults, slices.Clone(s.Faults)
		sparePlans.Put(scratch)
	}()
	d.background(benign)
	d.benign, d.palette = benign, d.choose(benign, sim.Pick(r, 1, 2, 3))
	if !slices.Contains(benign, d.operator) {
		d.operator = nil
	} else {
		d.palette = append(d.palette, d.operator)
	}
	d.addSpares(d.palette)
	for _, kind := range d.choose(byzantine, sim.Pick(r, 1, 3, 4, 6)) {
		if !r.OneIn(5) {
			d.add(kind, faults.Fault{For: sim.Pick(r, 0, sim.Forever)})
		} else {
			d.episode(free, kind)
		}
	}
	if len(d.palette) > 0 {
		for range d.scaled(sim.Pick(r, 2, 2, 3, 3, 4, 5)) {
			d.anyEpisode()
		}
		if d.allowed("request") != nil && d.model.Client == nil && (d.echoes || r.OneIn(4)) {
			d.probe()
		}
		d.lasting()
	}
}

// scaled returns a number of episodes or faults, raised if the run was asked to be longer than usual.
// It leaves quiet stretches between them, and has a bound, so that a long run's scenario stays small.
func (d *draft) scaled(count int) int {
	return count * min(max(int(d.s.Calm/(2*usualRun*d.Timeout)), 1), 100)
}

func (d *draft) uniformPlan(kinds []*faults.Kind) {
	n := &d.s.Network
	for _, k := range kinds {
		if chance := plan.ChanceOf(k, n); chance != nil {
			*chance, n.DelayBy = percent, sim.Range{Max: 2 * d.Timeout}
		}
	}
	d.addSpares(kinds)
	for i := 0; i < d.scaled(10) && len(kinds) > 0; i++ {
		d.add(sim.Pick(d.Rand, kinds...), faults.Fault{At: d.Rand.Between(0, d.s.Calm-d.Timeout), For: d.Span(50*percent, 800*percent)})
	}
}

func (d *draft) background(kinds []*faults.Kind) {
	n := &d.s.Network
	for _, k := range kinds {
		if chance := plan.ChanceOf(k, n); chance != nil {
			*chance = sim.Pick[sim.Ratio](d.Rand, 0, 0, 1, 1, 1, 1, 3, 10, 25) * percent
			if d.s.Nodes > 5 { // Among so many messages a third is only noise, and cannot be shrunk away.
				*chance /= 3
			}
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
	d.Nodes, d.Clients, d.Byzantine = d.s.Nodes+d.s.Spares, d.s.Workload.Clients, d.s.Byzantine.Named()
	d.Lies, d.Messages = t.Lies, t.MessageTypes
}

// add has a kind draw the rest of a fault, and reports whether it could.
func (d *draft) add(kind *faults.Kind, f faults.Fault) bool {
	d.s.Faults = append(d.s.Faults, f)
	last := len(d.s.Faults) - 1
	drawn := &d.s.Faults[last]
	if drawn.Do = kind.Name; !kind.Lasts() {
		drawn.For = 0
	}
	if !kind.Draw(&d.Draw, drawn) {
		d.s.Faults = d.s.Faults[:last]
	}
	return len(d.s.Faults) > last
}

// lasting sometimes adds a fault that the calm phase does not heal, where a quorum can do without its node.
func (d *draft) lasting() {
	s, r := d.s, d.Rand
	if !r.OneIn(5) || d.model.Expendable() < 1 {
		return
	}
	f := faults.Fault{Do: sim.Pick(r, "crash", "crash", "isolate"), At: r.Between(0, s.Calm), For: sim.Forever}
	if f.Node = sim.Pick(r, faults.Leader, faults.Leader, faults.Follower); d.model.CutLinks && !r.OneIn(3) {
		f.Do, f.From, f.To, f.Node = sim.Pick(r, "cut", "one-way", "one-way"), f.Node, sim.Pick(r, faults.Follower, faults.All), ""
		if r.OneIn(2) {
			f.From, f.To = f.To, f.From
		}
	}
	if d.allowed(f.Do) != nil {
		s.Faults = append(s.Faults, f)
	}
}
