package scenario

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/yamlfile"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// An OptionType says what values an option takes, and which method of [Config] reads it.
type OptionType uint8

// The types of option.
const (
	Choice   OptionType = iota // one of Choices
	Bool                       // true or false
	Int                        // from Min to Max
	Duration                   // such as 50ms
	Range                      // such as 150ms..300ms
	Ratio                      // such as 5%
)

// An Option is a setting of a target.
type Option struct {
	Name, Doc string
	Type      OptionType
	Choices   []string
	Min, Max  int // a Max of zero is a million
	// Default is the value where none is given. Make it the plainest, for the shrinker moves towards it.
	Default string
	// Draw is what seeds choose from; repeat a value to make it likelier. Leave out values under which the target
	// does not promise to be correct: they are then used only on request. If it is empty, seeds keep the default.
	Draw []string
	// Expand is for an option that takes a shorthand. It returns the value that a valid one stands for, so that a study
	// can say what the target got, and tell when another target would take the same words differently.
	Expand func(value string) string
}

// UpToDouble turns a single duration into the range up to twice it: "1s" becomes "1s..2s".
// Give it as the Expand of a time-out that the implementation randomises in that way.
func UpToDouble(value string) string {
	var r sim.Range
	if r.UnmarshalText([]byte(value)) != nil || r.Min != r.Max || r.Min > sim.MaxTime/2 {
		return value
	}
	return sim.Range{Min: r.Min, Max: 2 * r.Min}.String()
}

// Parse checks a value and returns its usual spelling.
func (o *Option) Parse(value string) (string, error) {
	if value == o.Default || slices.Contains(o.Draw, value) {
		return value, nil
	}
	canonical, err := o.parse(strings.TrimSpace(value))
	if err != nil {
		return "", fmt.Errorf("option %s: %w", o.Name, err)
	}
	return canonical, nil
}

func (o *Option) parse(value string) (string, error) {
	switch o.Type {
	case Bool:
		b, err := yamlfile.ParseBool(value)
		return strconv.FormatBool(b), err
	case Int:
		most := o.Max
		if most == 0 {
			most = 1_000_000
		}
		n, err := strconv.Atoi(value)
		if err != nil || n < o.Min || n > most {
			return "", fmt.Errorf("%.40q is not a whole number from %d to %d", value, o.Min, most)
		}
		return strconv.Itoa(n), nil
	case Duration:
		d, err := sim.ParseDuration(value)
		if d == sim.Forever {
			err = fmt.Errorf("it cannot be %s", value)
		}
		return sim.FormatDuration(d), err
	case Range:
		var r sim.Range
		err := r.UnmarshalText([]byte(value))
		return r.String(), err
	case Ratio:
		var r sim.Ratio
		err := r.UnmarshalText([]byte(value))
		return r.String(), err
	}
	value = text.Spelling(value, o.Choices)
	if !slices.Contains(o.Choices, value) {
		return "", text.Unknown("value", value, o.Choices)
	}
	return value, nil
}

// Option returns the option of that name, in any letter case.
func (t *Target) Option(name string) (*Option, error) {
	for i := range t.Options {
		if o := &t.Options[i]; len(o.Name) == len(name) && strings.EqualFold(o.Name, name) {
			return o, nil
		}
	}
	var names []string
	for _, o := range t.Options {
		names = append(names, o.Name)
	}
	return nil, text.Unknown(t.Name+" option", name, names)
}

// Config is what a target's Setup is told of a scenario. Its methods read options, and panic on a name that the
// target does not declare.
type Config struct {
	Nodes   int // n1 to this one are the voters of the first configuration
	Spares  int // the nodes after them start too, as members of nothing
	Clients int
	Seed    uint64
	Service *workload.Service
	// Outstanding is how many operations a client may have in progress, at least 1.
	Outstanding int

	target  *Target
	options map[string]string
}

// Choice returns the value of an option as text.
func (c *Config) Choice(name string) string {
	if value, ok := c.options[name]; ok {
		return value
	}
	return must(c.target.Option(name)).Default
}

// Bool returns the value of a Bool option.
func (c *Config) Bool(name string) bool { return must(yamlfile.ParseBool(c.Choice(name))) }

// Int returns the value of an Int option.
func (c *Config) Int(name string) int { return must(strconv.Atoi(c.Choice(name))) }

// Duration returns the value of a Duration option.
func (c *Config) Duration(name string) time.Duration { return must(sim.ParseDuration(c.Choice(name))) }

// Range returns the value of a Range option.
func (c *Config) Range(name string) (r sim.Range) {
	err := r.UnmarshalText([]byte(c.Choice(name)))
	return must(r, err)
}

// Ratio returns the value of a Ratio option.
func (c *Config) Ratio(name string) (r sim.Ratio) {
	err := r.UnmarshalText([]byte(c.Choice(name)))
	return must(r, err)
}

// must is for values that have been validated, so that an error is a mistake in the target's own declaration.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
