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
	// Faults are the kinds that may be drawn, in any order:
	//
	//   - "KIND" is drawn even if the target does not claim to survive it.
	//   - "default" stands for all kinds under which the target promises to be correct.
	//   - "-KIND" takes a kind away. A list that only takes kinds away starts from the default ones.
	//   - "none" adds no kind. Alone it means no faults, as does a list that is empty but not nil.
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
	p.Faults, err = p.respellFaults(t)
	if err != nil {
		return Pins{}, err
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

// respellFaults writes the list anew from the kinds that it allows, so that all lists which allow the same are equal.
// A default kind that is also named stays in the list, since naming it has it drawn in more seeds.
func (p *Pins) respellFaults(t *scenario.Target) ([]string, error) {
	if p.Faults == nil {
		return nil, nil
	}
	allowed, err := p.allowedKinds(t)
	if err != nil {
		return nil, err
	}
	if len(p.Faults) == 0 || len(allowed) == 0 {
		return []string{noKinds}, nil // An empty list would be lost in JSON.
	}
	var named []string
	isAllowed := map[string]bool{}
	for _, k := range allowed {
		isAllowed[k.Name] = true
		if k.Demanded {
			named = append(named, k.Name)
		}
	}
	if len(named) == len(allowed) {
		return named, nil
	}
	defaults, err := new(Pins).allowedKinds(t)
	if err != nil {
		return nil, err
	}
	words := append([]string{defaultKinds}, named...)
	for _, k := range defaults {
		if !isAllowed[k.Name] {
			words = append(words, "-"+k.Name)
		}
	}
	return words, nil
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
