package explore

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/search/generate"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// constraints checks the pins against a target, and returns what they demand of each draw.
func (p *Pins) constraints(t *scenario.Target) (generate.Constraints, error) {
	if err := p.checkRanges(t); err != nil {
		return generate.Constraints{}, err
	}
	kinds, err := p.allowedKinds(t)
	if err != nil {
		return generate.Constraints{}, err
	}
	return generate.Constraints{
		Nodes:     p.Nodes,
		Byzantine: p.Byzantine,
		Clients:   p.Clients,
		Service:   p.Service,
		Options:   p.Options,
		Duration:  p.Duration,
		Kinds:     kinds,
		Uniform:   p.Strategy == Uniform,
		Pinned:    p.keptInShrinking(),
	}, nil
}

func (p *Pins) checkRanges(t *scenario.Target) error {
	mostNodes := cmp.Or(p.Nodes, t.Nodes.OrDefault().Max)
	switch {
	case p.Byzantine != nil && (*p.Byzantine < 0 || *p.Byzantine > mostNodes):
		return fmt.Errorf("there cannot be %d Byzantine nodes in this cluster", *p.Byzantine)
	case p.Clients < 0 || p.Clients > sim.MaxClients:
		return fmt.Errorf("a workload has 1 to %d clients, not %d", sim.MaxClients, p.Clients)
	case p.Duration < 0 || p.Duration > sim.MaxTime:
		return fmt.Errorf("a run cannot last %s", sim.FormatDuration(p.Duration))
	}
	return nil
}

// keptInShrinking returns what a scenario lists as pinned. The duration is not among it: a shorter run is the point of shrinking.
func (p *Pins) keptInShrinking() (names []string) {
	if p.Nodes != 0 {
		names = append(names, scenario.PinnedNodes)
	}
	if p.Byzantine != nil {
		names = append(names, scenario.PinnedByzantine)
	}
	if p.Clients != 0 {
		names = append(names, scenario.PinnedClients)
	}
	if p.Faults != nil {
		names = append(names, scenario.PinnedFaults)
	}
	return append(names, slices.Sorted(maps.Keys(p.Options))...)
}

// allowedKinds returns the kinds that the words of Faults allow, in the target's order.
func (p *Pins) allowedKinds(t *scenario.Target) (allowed []generate.AllowedKind, err error) {
	vocabulary := plan.Vocabulary{Kinds: t.Faults}
	valid := append(vocabulary.KindNames(), defaultKinds, noKinds)
	added, removed := map[string]bool{}, map[string]bool{}
	for _, word := range p.Faults {
		name, negative := strings.CutPrefix(strings.TrimSpace(word), "-")
		name = text.Spelling(name, valid)
		switch {
		case !slices.Contains(valid, name):
			return nil, text.Unknown("fault", name, valid)
		case negative:
			removed[name] = true
		default:
			added[name] = true
		}
	}
	// A list that only takes kinds away takes them from the default ones.
	withDefaults := len(added) == 0 || added[defaultKinds]
	for _, k := range t.Kinds() {
		wanted := added[k.Name] || withDefaults && !k.OnRequest
		if wanted && !removed[k.Name] && k.Draw != nil {
			allowed = append(allowed, generate.AllowedKind{Kind: k, Demanded: added[k.Name]})
		}
	}
	return allowed, nil
}
