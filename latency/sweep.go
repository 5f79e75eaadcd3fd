package latency

import (
	"fmt"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
)

// multiply returns each series once for every step of a sweep.
func multiply(series []*Series, sweep string, setBy setters) (product []*Series, err error) {
	head, list, ok := strings.Cut(sweep, "=")
	if !ok {
		return nil, fmt.Errorf("the sweep %.60q is not NAME=A,B,C", sweep)
	}
	names, steps := split(strings.ToLower(head), "+"), split(list, ",")
	if len(series)*len(steps) > maxSeries {
		return nil, errTooManySeries
	}
	for _, name := range names {
		if err := setBy.add(name, "a sweep"); err != nil {
			return nil, err
		}
	}
	for _, s := range series {
		for _, step := range steps {
			next, err := s.atStep(names, split(step, "+"))
			if err != nil {
				return nil, err
			}
			product = append(product, next)
		}
	}
	return product, nil
}

func split(list, separator string) []string {
	items := strings.Split(list, separator)
	for i := range items {
		items[i] = strings.TrimSpace(items[i])
	}
	return items
}

// atStep returns the series at one step of a sweep. The first sweep is the one along which curves run.
func (s *Series) atStep(names, values []string) (*Series, error) {
	if len(values) != len(names) {
		return nil, fmt.Errorf("the sweep of %s needs %s in each step, and %.40q has %d",
			strings.Join(names, "+"), text.Count(len(names), "value"), strings.Join(values, "+"), len(values))
	}
	next := *s
	var label string
	for i, name := range names {
		if err := next.Setup.setOptionOrSetting(s.Target, name, values[i]); err != nil {
			return nil, err
		}
		o, err := s.Target.Option(name)
		if err == nil && o.Expand != nil { // A shorthand is labelled by what it stands for.
			values[i] = next.Setup.Options[o.Name]
		}
		label = join(label, name+"="+values[i])
	}
	next.Name = join(s.Name, label)
	if s.Swept == "" {
		next.Swept = strings.Join(names, " + ")
		next.Value = strings.Join(values, " + ")
	} else {
		next.Curve = join(s.Curve, label)
	}
	return &next, nil
}
