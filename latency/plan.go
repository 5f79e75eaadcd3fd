package latency

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/scenario"
)

// maxSeries is the most series of a study.
const maxSeries = 100

// A Study is several series side by side, described in the words of the command line.
type Study struct {
	Targets []*scenario.Target
	Preset  string
	// Settings are for [Setup.Set]. They override the preset.
	Settings map[string]string
	// Options each apply to the targets that have them. There must be one, and all must take the value to mean the same.
	Options map[string]string
	// Sweeps are each NAME=A,B,C for a setting or an option, or NAME+NAME=A+X,B+Y for several that change together.
	// Several sweeps give every combination.
	Sweeps []string
}

// Plan returns a study's series, checked and still without trials.
func Plan(study Study) (all []*Series, err error) {
	if len(study.Targets) == 0 {
		return nil, errors.New("a study needs a target")
	}
	for _, name := range slices.Sorted(maps.Keys(study.Options)) {
		if !slices.ContainsFunc(study.Targets, func(t *scenario.Target) bool { return hasOption(t, name) }) {
			_, err := study.Targets[0].Option(name)
			return nil, err
		}
	}
	if err := study.checkMeanings(); err != nil {
		return nil, err
	}
	for _, t := range study.Targets {
		series, err := study.planTarget(t)
		if err != nil && len(study.Targets) > 1 {
			return nil, fmt.Errorf("%s: %w", t.Name, err)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, series...)
	}
	if len(all) > maxSeries {
		return nil, errTooManySeries
	}
	for i, s := range all {
		e, err := NewExperiment(s.Target, s.Setup)
		if err != nil && len(all) > 1 {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		} else if err != nil {
			return nil, err
		}
		s.Setup = e.setup
		if slices.ContainsFunc(all[:i], func(other *Series) bool { return other.Name == s.Name }) {
			return nil, fmt.Errorf("the series %s is asked for twice", s.Name)
		}
	}
	return all, nil
}

var errTooManySeries = fmt.Errorf("a study has at most %d series", maxSeries)

func hasOption(t *scenario.Target, name string) bool {
	_, err := t.Option(name)
	return err == nil
}

func (study *Study) planTarget(t *scenario.Target) ([]*Series, error) {
	series, err := presetSeries(t, study.Preset)
	if err != nil {
		return nil, err
	}
	fixed := map[string]string{} // who has set each name
	for _, s := range series {
		for name := range s.Setup.Options {
			fixed[name] = "the preset"
		}
	}
	for _, name := range slices.Sorted(maps.Keys(study.Options)) {
		if hasOption(t, name) {
			err = cmp.Or(err, claim(fixed, name, "its own flag"))
			for _, s := range series {
				err = cmp.Or(err, s.Setup.setOption(t, name, study.Options[name]))
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(study.Settings)) {
		fixed[name] = "its own flag"
		for _, s := range series {
			err = cmp.Or(err, s.Setup.Set(name, study.Settings[name]))
		}
	}
	if len(study.Targets) > 1 {
		for _, s := range series {
			s.Name, s.Curve = join(t.Name, s.Name), t.Name
		}
	}
	for _, sweep := range study.Sweeps {
		if err == nil {
			series, err = multiply(series, sweep, fixed)
		}
	}
	for _, s := range series {
		s.Name = cmp.Or(s.Name, t.Name)
	}
	return series, err
}

func claim(fixed map[string]string, name, by string) error {
	name = strings.ToLower(name)
	if name == "delay" {
		name = "network"
	}
	if earlier := fixed[name]; earlier != "" {
		return fmt.Errorf("%s is set twice: by %s and by %s", name, earlier, by)
	}
	fixed[name] = by
	return nil
}

func join(a, b string) string { return strings.TrimSpace(a + " " + b) }

// presetSeries returns a preset's series or, with no preset, one that has every default.
func presetSeries(t *scenario.Target, name string) (series []*Series, err error) {
	if name == "" {
		return []*Series{{Target: t}}, nil
	}
	p, err := FindPreset(t, name)
	if err != nil {
		return nil, err
	}
	for i, source := range p.Series {
		series = append(series, &Series{
			Name: source.Name, Target: t, Swept: p.Name, Value: source.Name, Source: &p.Series[i],
			Setup: Setup{Nodes: p.Nodes, Options: source.Options, Network: p.Network, Sync: p.Sync, Limit: p.Limit, Preset: p.Name},
		})
	}
	if series == nil {
		return nil, fmt.Errorf("the preset %s has no series", p.Name)
	}
	return series, nil
}

// multiply returns each series once for every step of a sweep.
func multiply(series []*Series, sweep string, fixed map[string]string) (product []*Series, err error) {
	head, list, ok := strings.Cut(sweep, "=")
	if !ok {
		return nil, fmt.Errorf("the sweep %.60q is not NAME=A,B,C", sweep)
	}
	names, steps := split(strings.ToLower(head), "+"), split(list, ",")
	if len(series)*len(steps) > maxSeries {
		return nil, errTooManySeries
	}
	for _, name := range names {
		err = cmp.Or(err, claim(fixed, name, "a sweep"))
	}
	for _, s := range series {
		for _, step := range steps {
			next, stepErr := s.vary(names, split(step, "+"))
			product, err = append(product, next), cmp.Or(err, stepErr)
		}
	}
	return product, err
}

func split(list, separator string) []string {
	items := strings.Split(list, separator)
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}

// vary returns the series at one step of a sweep. The first sweep is the one along which curves run.
func (s *Series) vary(names, values []string) (*Series, error) {
	next := *s
	if len(values) != len(names) {
		return &next, fmt.Errorf("the sweep of %s needs %s in each step, and %.40q has %d",
			strings.Join(names, "+"), text.Count(len(names), "value"), strings.Join(values, "+"), len(values))
	}
	var label string
	for i, name := range names {
		if err := next.Setup.setEither(s.Target, name, values[i]); err != nil {
			return &next, err
		}
		if o, err := s.Target.Option(name); err == nil && o.Expand != nil {
			values[i] = next.Setup.Options[o.Name]
		}
		label = join(label, name+"="+values[i])
	}
	next.Name = join(s.Name, label)
	if s.Swept == "" {
		next.Swept, next.Value = strings.Join(names, " + "), strings.Join(values, " + ")
	} else {
		next.Curve = join(s.Curve, label)
	}
	return &next, nil
}

// setEither sets the target's option of that name or, if it has none, the setting.
func (s *Setup) setEither(t *scenario.Target, name, value string) error {
	if hasOption(t, name) {
		return s.setOption(t, name, value)
	}
	var valid []string
	for _, field := range settings {
		valid = append(valid, field.name)
	}
	if slices.Contains(valid, name) {
		return s.Set(name, value)
	}
	for _, o := range t.Options {
		valid = append(valid, o.Name)
	}
	return text.Unknown("setting or "+t.Name+" option", name, valid)
}
