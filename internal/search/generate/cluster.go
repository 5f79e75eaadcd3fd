package generate

import (
	"slices"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/sim"
)

// drawCluster draws the service, the size and the options, which together decide the fault model.
func (d *draft) drawCluster() (err error) {
	t, uniform := d.target, d.fixed.Uniform
	switch {
	case d.fixed.Service != "":
		d.s.Workload.Service = d.fixed.Service
	case !uniform && len(t.Services) > 1:
		d.s.Workload.Service = sim.Pick(d.Rand, t.Services...).Name
	}
	if !uniform && len(t.Faults) > 0 && featureOwnKind.comesUp(d.Rand) {
		d.featuredKind = d.chooseKinds(t.Faults, 1)[0]
	}
	d.s.Options = make(map[string]string, len(t.Options))
	for try := range configurationTries {
		// The uniform strategy keeps the target's defaults, unless they do not fit the constraints.
		keepDefaults := uniform && try == 0
		if !keepDefaults {
			d.s.Nodes = sim.Pick(d.Rand, t.Nodes.OrDefault().Draw...)
		}
		changesMembers := d.featuredKind != nil && d.featuredKind.Spares
		if changesMembers && try == 0 && evenSize.comesUp(d.Rand) {
			d.s.Nodes += d.s.Nodes % 2
		}
		d.constrainSize()
		d.drawOptions(keepDefaults)
		d.model, err = t.Model(d.s)
		if err == nil {
			d.growToTolerate(d.demandedByzantine())
			return nil
		}
	}
	return err
}

func (d *draft) demandedByzantine() int {
	if d.fixed.Byzantine == nil {
		return 0
	}
	return *d.fixed.Byzantine
}

func (d *draft) constrainSize() {
	switch byzantine := d.demandedByzantine(); {
	case d.fixed.Nodes != 0:
		d.s.Nodes = d.fixed.Nodes
	case byzantine > 0:
		withHonest := min(byzantine+fewestHonest, d.target.Nodes.OrDefault().Max)
		d.s.Nodes = max(d.s.Nodes, withHonest, byzantine)
	}
}

func (d *draft) drawOptions(keepDefaults bool) {
	for i := range d.target.Options {
		o := &d.target.Options[i]
		value, fixed := d.fixed.Options[o.Name]
		switch {
		case fixed:
			d.s.Options[o.Name] = value
		case !keepDefaults && len(o.Draw) > 0:
			d.s.Options[o.Name] = sim.Pick(d.Rand, o.Draw...)
		}
	}
}

// growToTolerate adds nodes until the target tolerates so many Byzantine ones, if the size is free and any size does.
func (d *draft) growToTolerate(byzantine int) {
	if d.model.Tolerates(byzantine) || d.fixed.Nodes != 0 {
		return
	}
	drawn := d.s.Nodes
	largest := min(nodesPerByzantine*byzantine+1, d.target.Nodes.OrDefault().Max)
	for d.s.Nodes < largest {
		d.s.Nodes++
		model, err := d.target.Model(d.s)
		if err == nil && model.Tolerates(byzantine) {
			d.model = model
			return
		}
	}
	d.s.Nodes = drawn
}

func (d *draft) drawByzantineNodes() {
	var faulty sim.NodeSet
	count := d.drawByzantineCount()
	for faulty.Len() < count {
		among := d.s.Nodes
		if !d.fixed.Uniform {
			among = min(among, faulty.Len()+byzantineAmongFirst.pick(d.Rand))
		}
		honest := sim.FirstNodes(among) &^ faulty
		faulty |= sim.SetOf(honest.Pick(d.Rand))
	}
	if faulty != 0 {
		d.s.Byzantine = faults.Name(slices.Collect(faulty.All())...)
	}
}

func (d *draft) drawByzantineCount() int {
	tolerated := d.model.Byzantine
	switch {
	case d.fixed.Byzantine != nil:
		return *d.fixed.Byzantine
	case tolerated == 0 || !d.allowsByzantineKind():
		return 0
	case d.fixed.Uniform:
		return tolerated
	case noByzantine.comesUp(d.Rand) && !d.allowsOnlyByzantineKinds():
		return 0
	case anyByzantineCount.comesUp(d.Rand):
		return 1 + d.Rand.IntN(tolerated)
	}
	return tolerated
}

// drawSpares adds nodes outside the first configuration, if one of the kinds can use them.
func (d *draft) drawSpares(kinds []*faults.Kind) {
	if slices.ContainsFunc(kinds, func(k *faults.Kind) bool { return k.Spares }) {
		room := d.target.Nodes.OrDefault().Max - d.s.Nodes
		d.s.Spares = min(spareNodes.pick(d.Rand), room)
	}
}
