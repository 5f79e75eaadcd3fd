// Package feature tells failing scenarios apart, and decides which of them a campaign keeps whole.
//
// A scenario's features are its kinds of fault and the options that it changes. Those that remain after shrinking
// are what its failure needs, so a scenario that lacks one of them probably fails for another reason.
package feature

import (
	"slices"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/scenario"
)

// Of returns a scenario's features, sorted. Untimely kinds are left out, for any of them may stand in for another.
func Of(t *scenario.Target, s *scenario.Scenario) []string {
	features := slices.Concat(ofFaults(t, s), ofOptions(t, s))
	slices.Sort(features)
	return slices.Compact(features)
}

func ofFaults(t *scenario.Target, s *scenario.Scenario) (features []string) {
	for i := range s.Faults {
		f := &s.Faults[i]
		kind := t.Kind(f.Do)
		if !kind.Untimely {
			features = append(features, kind.Name)
		}
		if kind == plan.Lie { // Each lie is an attack of its own.
			features = append(features, kind.Name+" "+f.How)
		}
	}
	for _, kind := range faults.Kinds {
		chance := plan.ChanceOf(kind, &s.Network)
		if chance != nil && *chance > 0 && !kind.Untimely {
			features = append(features, kind.Name)
		}
	}
	return features
}

func ofOptions(t *scenario.Target, s *scenario.Scenario) (features []string) {
	for _, o := range t.Options {
		value, isSet := s.Options[o.Name]
		switch {
		case !isSet || value == o.Default:
		case o.Type == scenario.Choice:
			features = append(features, o.Name+"="+value)
		default: // A bug that needs some size or time seldom needs that very value.
			features = append(features, o.Name+"=changed")
		}
	}
	return features
}

// Includes reports whether some features are all among others.
func Includes(all, some []string) bool {
	return !slices.ContainsFunc(some, func(feature string) bool { return !slices.Contains(all, feature) })
}
