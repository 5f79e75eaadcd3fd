package explore

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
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
	Faults   []string      `json:"faults,omitempty"`
	Strategy string        `json:"strategy,omitempty"`
	Clients  int           `json:"clients,omitempty"`
	Service  string        `json:"service,omitempty"`
	Duration time.Duration `json:"duration,omitempty"` // of simulated time before the calm phase
}

// Flags returns the command-line flags that set the pins.
func (p *Pins) Flags() (flags []string) {
	add := func(set bool, name, value string) {
		if set {
			flags = append(flags, "--"+name, value)
		}
	}
	add(p.Nodes != 0, "nodes", strconv.Itoa(p.Nodes))
	if p.Byzantine != nil {
		add(true, "byzantine", strconv.Itoa(*p.Byzantine))
	}
	for _, name := range slices.Sorted(maps.Keys(p.Options)) {
		add(true, "set", name+"="+p.Options[name])
	}
	add(p.Faults != nil, "faults", strings.Join(p.Faults, ","))
	add(p.Strategy == Uniform, "strategy", p.Strategy)
	add(p.Clients != 0, "clients", strconv.Itoa(p.Clients))
	add(p.Service != "", "service", p.Service)
	add(p.Duration != 0, "duration", sim.FormatDuration(p.Duration))
	return flags
}

// names returns what a scenario says is pinned. The duration is not among it: a shorter run is the point of shrinking.
func (p *Pins) names() (names []string) {
	add := func(set bool, name string) {
		if set {
			names = append(names, name)
		}
	}
	add(p.Nodes != 0, scenario.PinnedNodes)
	add(p.Byzantine != nil, scenario.PinnedByzantine)
	add(p.Clients != 0, scenario.PinnedClients)
	add(p.Faults != nil, scenario.PinnedFaults)
	return append(names, slices.Sorted(maps.Keys(p.Options))...)
}

// Resolve checks the pins against a target, and returns them in their usual spelling.
func (p Pins) Resolve(t *scenario.Target) (Pins, error) {
	options := p.Options
	p.Options = nil
	for _, name := range slices.Sorted(maps.Keys(options)) {
		o, err := t.Option(name)
		if err != nil {
			return p, err
		}
		if p.Options == nil {
			p.Options = map[string]string{}
		}
		if p.Options[o.Name], err = o.Parse(options[name]); err != nil {
			return p, err
		}
	}
	if p.Faults != nil && len(p.Faults) == 0 {
		p.Faults = []string{"none"}
	}
	switch p.Strategy = strings.ToLower(p.Strategy); p.Strategy {
	case Mixed, "":
		p.Strategy = ""
	case Uniform:
	default:
		return p, text.Unknown("strategy", p.Strategy, []string{Mixed, Uniform})
	}
	switch {
	case p.Byzantine != nil && (*p.Byzantine < 0 || *p.Byzantine > cmp.Or(p.Nodes, t.Nodes.OrDefault().Max)):
		return p, fmt.Errorf("there cannot be %d Byzantine nodes in this cluster", *p.Byzantine)
	case p.Clients < 0 || p.Clients > sim.MaxClients:
		return p, fmt.Errorf("a workload has 1 to %d clients, not %d", sim.MaxClients, p.Clients)
	case p.Duration < 0 || p.Duration > sim.MaxTime:
		return p, fmt.Errorf("a run cannot last %s", sim.FormatDuration(p.Duration))
	}
	_, err := p.kinds(t)
	return p, err
}

// An allowance is a kind of fault that may be drawn. One that was asked for by name is drawn even where the
// target does not claim to survive it.
type allowance struct {
	*faults.Kind
	named bool
}

func (p *Pins) kinds(t *scenario.Target) (allowed []allowance, err error) {
	vocabulary := plan.Vocabulary{Kinds: t.Faults}
	valid := append(vocabulary.KindNames(), "default", "none")
	usual := !slices.ContainsFunc(p.Faults, func(word string) bool { return !strings.HasPrefix(word, "-") })
	var named, removed []string
	for _, word := range p.Faults {
		name, negative := strings.CutPrefix(strings.TrimSpace(word), "-")
		switch name = text.Spelling(name, valid); {
		case !slices.Contains(valid, name):
			return nil, text.Unknown("fault", name, valid)
		case negative:
			removed = append(removed, name)
		case name == "default":
			usual = true
		default:
			named = append(named, name)
		}
	}
	for _, k := range vocabulary.AllKinds() {
		if asked := slices.Contains(named, k.Name); k.Draw != nil && (asked || usual && !k.OnRequest) && !slices.Contains(removed, k.Name) {
			allowed = append(allowed, allowance{k, asked})
		}
	}
	return allowed, nil
}
