package latency

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/scenario"
)

// meaning returns what a target takes the value of an option to be.
func meaning(o *scenario.Option, value string) (string, error) {
	parsed, err := o.Parse(value)
	if err != nil || o.Expand == nil {
		return parsed, err
	}
	return o.Expand(parsed), nil
}

// checkMeanings refuses a study in which the same words would give its targets different things.
// What a single target refuses, and sweeps that are malformed, are left for the planning to find.
func (study *Study) checkMeanings() error {
	for _, name := range slices.Sorted(maps.Keys(study.Options)) {
		if err := study.checkValue(name, study.Options[name]); err != nil {
			return err
		}
	}
	for _, sweep := range study.Sweeps {
		head, list, _ := strings.Cut(sweep, "=")
		for i, name := range split(strings.ToLower(head), "+") {
			if err := study.checkSwept(name, i, split(list, ",")); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkSwept checks a name of a sweep, whose values have some place in each step.
func (study *Study) checkSwept(name string, place int, steps []string) error {
	has := slices.IndexFunc(study.Targets, func(t *scenario.Target) bool { return hasOption(t, name) })
	lacks := slices.IndexFunc(study.Targets, func(t *scenario.Target) bool { return !hasOption(t, name) })
	isSetting := slices.Contains(settingNames(), name)
	if has >= 0 && lacks >= 0 && isSetting {
		return fmt.Errorf("a sweep of %s would change an option of %s, but the setting --%s for %s; measure them apart",
			name, study.Targets[has].Name, name, study.Targets[lacks].Name)
	}
	for _, step := range steps {
		values := split(step, "+")
		if place >= len(values) {
			continue
		}
		if err := study.checkValue(name, values[place]); err != nil {
			return err
		}
	}
	return nil
}

func (study *Study) checkValue(name, value string) error {
	var first *scenario.Target
	var firstMeans string
	for _, t := range study.Targets {
		o, err := t.Option(name)
		if err != nil {
			continue
		}
		means, err := meaning(o, value)
		if err != nil {
			continue
		}
		switch {
		case first == nil:
			first, firstMeans = t, means
		case !sameValue(o, firstMeans, means):
			return fmt.Errorf("%s=%s means %s to %s, but %s to %s; write it out in full, or measure them apart",
				name, value, firstMeans, first.Name, means, t.Name)
		}
	}
	return nil
}

// sameValue reports whether two values differ at most in spelling, such as 1s and 1000ms.
func sameValue(o *scenario.Option, a, b string) bool {
	// The option itself would leave its default and its drawn values spelt as they were declared, so a bare copy parses them.
	plain := scenario.Option{Type: o.Type, Choices: o.Choices, Min: o.Min, Max: o.Max}
	usualA, errA := plain.Parse(a)
	usualB, errB := plain.Parse(b)
	return a == b || errA == nil && errB == nil && usualA == usualB
}
