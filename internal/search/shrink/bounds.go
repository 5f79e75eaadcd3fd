package shrink

import (
	"slices"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/scenario"
)

// bounds are what shrinking may not change. Past them a smaller scenario may fail on correct code too,
// or answer another question than was asked.
type bounds struct {
	target   *scenario.Target
	original *scenario.Scenario
	breaches []scenario.Breach
	kinds    map[string]bool // of the faults that it has, in its plan or by chance
}

func boundsOf(t *scenario.Target, original *scenario.Scenario) bounds {
	model, _ := t.Model(original) // It has run, so it has one.
	b := bounds{target: t, original: original, breaches: model.Breaches(), kinds: map[string]bool{}}
	for _, f := range original.Faults {
		b.kinds[f.Do] = true
	}
	for _, k := range faults.Kinds {
		if chance := plan.ChanceOf(k, &original.Network); chance != nil && *chance > 0 {
			b.kinds[k.Name] = true
		}
	}
	return b
}

// Keeps reports whether a scenario may stand for the one that it was made from by taking things out.
// It must keep what that one pins, and leave the target's fault model no further.
func Keeps(t *scenario.Target, original, smaller *scenario.Scenario) bool {
	b := boundsOf(t, original)
	return b.admit(smaller)
}

func (b *bounds) admit(s *scenario.Scenario) bool {
	if !b.keepsSizes(s) || !b.keepsOptions(s) || !b.keepsKinds(s) {
		return false
	}
	model, err := b.target.Model(s)
	return err == nil && model.Within(b.breaches)
}

func (b *bounds) keepsSizes(s *scenario.Scenario) bool {
	was := b.original
	switch {
	case was.Pins(scenario.PinnedNodes) && s.Nodes != was.Nodes,
		was.Pins(scenario.PinnedByzantine) && s.Byzantine.Named().Len() != was.Byzantine.Named().Len(),
		was.Pins(scenario.PinnedClients) && s.Workload.Clients != was.Workload.Clients:
		return false
	}
	return true
}

// keepsOptions keeps the options that are pinned, and those with a value that no seed draws: a person chose that.
func (b *bounds) keepsOptions(s *scenario.Scenario) bool {
	for _, o := range b.target.Options {
		value, isSet := b.original.Options[o.Name]
		byHand := value != o.Default && !slices.Contains(o.Draw, value)
		if isSet && (byHand || b.original.Pins(o.Name)) && s.Options[o.Name] != value {
			return false
		}
	}
	return true
}

func (b *bounds) keepsKinds(s *scenario.Scenario) bool {
	isNew := func(f faults.Fault) bool { return !b.kinds[f.Do] }
	return !b.original.Pins(scenario.PinnedFaults) || !slices.ContainsFunc(s.Faults, isNew)
}
