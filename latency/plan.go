package latency

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/scenario"
)

// maxSeries is the most series of a study.
const maxSeries = 100

// A Study is several series side by side, described in the words of the command line.
type Study struct {
	Targets []*scenario.Target
	Preset  string
	// Settings are the fields of a [Setup] as text: nodes, down, byzantine, faults, until, network (or delay), sync, loss
	// and limit. They override the preset.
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
		}
		if err != nil {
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
	setBy := setters{}
	for _, s := range series {
		for name := range s.Setup.Options {
			setBy[name] = "the preset"
		}
	}
	if err := study.applyOptions(t, series, setBy); err != nil {
		return nil, err
	}
	if err := study.applySettings(series, setBy); err != nil {
		return nil, err
	}
	if len(study.Targets) > 1 {
		for _, s := range series {
			s.Name = join(t.Name, s.Name)
			s.Curve = t.Name
		}
	}
	for _, sweep := range study.Sweeps {
		series, err = multiply(series, sweep, setBy)
		if err != nil {
			return nil, err
		}
	}
	for _, s := range series {
		s.Name = cmp.Or(s.Name, t.Name)
	}
	return series, nil
}

func (study *Study) applyOptions(t *scenario.Target, series []*Series, setBy setters) error {
	for _, name := range slices.Sorted(maps.Keys(study.Options)) {
		if !hasOption(t, name) {
			continue
		}
		if err := setBy.add(name, "its own flag"); err != nil {
			return err
		}
		for _, s := range series {
			if err := s.Setup.setOption(t, name, study.Options[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (study *Study) applySettings(series []*Series, setBy setters) error {
	for _, name := range slices.Sorted(maps.Keys(study.Settings)) {
		setBy[name] = "its own flag"
		for _, s := range series {
			if err := s.Setup.set(name, study.Settings[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

// setters say what has set each option and setting, such as "the preset", so that nothing is set twice.
type setters map[string]string

func (setBy setters) add(name, setter string) error {
	name = strings.ToLower(name)
	if name == "delay" {
		name = "network"
	}
	if earlier := setBy[name]; earlier != "" {
		return fmt.Errorf("%s is set twice: by %s and by %s", name, earlier, setter)
	}
	setBy[name] = setter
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
