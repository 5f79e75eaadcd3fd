package explore

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// The strategies by which seeds are drawn.
const (
	// Mixed draws the configuration anew for each seed, with a few kinds of fault that are aimed at protocol events.
	Mixed = "mixed"
	// Uniform is the baseline: the target's default configuration, and every kind of fault at random times.
	Uniform = "uniform"
)

// Pins are the choices that are not left to the seed. The zero value leaves them all.
type Pins struct {
	Nodes     int               `json:"nodes,omitempty"`
	Byzantine *int              `json:"byzantine,omitempty"` // exactly so many
	Options   map[string]string `json:"options,omitempty"`
	// Faults are the kinds that may be drawn. "default" stands for all under which the target promises to be
	// correct, "-KIND" takes one away, and "none" is none, as is a list that is empty but not nil.
	// A kind that is named is drawn even if the target does not claim to survive it.
	Faults   []string      `json:"faults,omitempty"`
	Strategy string        `json:"strategy,omitempty"` // Mixed if empty
	Clients  int           `json:"clients,omitempty"`
	Service  string        `json:"service,omitempty"`
	Duration time.Duration `json:"duration,omitempty"` // of simulated time before the calm phase
}

// The words of Pins.Faults that are not kinds.
const (
	defaultKinds = "default"
	noKinds      = "none"
)

// Flags returns the flags of simrun that set the pins.
func (p *Pins) Flags() (flags []string) {
	if p.Nodes != 0 {
		flags = append(flags, "--nodes", strconv.Itoa(p.Nodes))
	}
	if p.Byzantine != nil {
		flags = append(flags, "--byzantine", strconv.Itoa(*p.Byzantine))
	}
	for _, name := range slices.Sorted(maps.Keys(p.Options)) {
		flags = append(flags, "--set", name+"="+p.Options[name])
	}
	if p.Faults != nil {
		flags = append(flags, "--faults", strings.Join(p.Faults, ","))
	}
	if p.Strategy == Uniform {
		flags = append(flags, "--strategy", p.Strategy)
	}
	if p.Clients != 0 {
		flags = append(flags, "--clients", strconv.Itoa(p.Clients))
	}
	if p.Service != "" {
		flags = append(flags, "--service", p.Service)
	}
	if p.Duration != 0 {
		flags = append(flags, "--duration", sim.FormatDuration(p.Duration))
	}
	return flags
}

// respelled returns the pins in one spelling, so that shards which were given "1s" and "1000ms" can be merged.
func (p Pins) respelled(t *scenario.Target) (Pins, error) {
	options, err := respellOptions(t, p.Options)
	if err != nil {
		return Pins{}, err
	}
	p.Options = options
	if p.Faults != nil && len(p.Faults) == 0 {
		p.Faults = []string{noKinds} // An empty list would be lost in JSON.
	}
	switch strategy := strings.ToLower(p.Strategy); strategy {
	case Mixed, "":
		p.Strategy = ""
	case Uniform:
		p.Strategy = Uniform
	default:
		return Pins{}, text.Unknown("strategy", strategy, []string{Mixed, Uniform})
	}
	return p, nil
}

func respellOptions(t *scenario.Target, given map[string]string) (map[string]string, error) {
	if len(given) == 0 {
		return nil, nil
	}
	options := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		o, err := t.Option(name)
		if err != nil {
			return nil, err
		}
		options[o.Name], err = o.Parse(given[name])
		if err != nil {
			return nil, err
		}
	}
	return options, nil
}
