package links

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// An Action is what a rule does to a message.
type Action uint8

// The actions.
const (
	Drop      Action = iota + 1
	Duplicate        // a second copy arrives By later
	Delay            // it arrives By later
	Hold             // it sets out when no rule holds it any more
	Alter            // Rule.Alter decides what is sent
)

// A Rule acts on the messages that match it. Rules that match the same message all act on it.
type Rule struct {
	From, To []*sim.Env // nil matches all
	Type     trace.Name // zero matches all
	Nth      int        // only the nth match since the rule was added; zero for all
	Chance   sim.Ratio  // only this share of the matches; zero for all, and [sim.Never] for none

	Action Action
	By     time.Duration
	// Alter returns the lies that a Byzantine sender tells on sending a packet, and whether they take its place.
	// The stream belongs to that packet.
	Alter func(p *kernel.Packet, r *sim.Rand) (lies []Lie, instead bool)
	// Tag comes back in the rule's incidents.
	Tag int

	dice    uint64 // sets its draws apart from those of the other rules in force
	matches int
	nthKey  uint64 // of the message that was its nth
	acted   int
}

// Acted returns how many messages the rule has done something to.
func (r *Rule) Acted() int { return r.acted }

// A Lie is a message that a Byzantine sender made up.
type Lie struct {
	Body any
	Note string // for the trace
}

// An Incident is one thing that a rule, or chance, did to one message.
type Incident struct {
	Tag      int // of the rule, or ByChance
	Action   Action
	From, To string
	Type     string
	Nth      int
	At, By   time.Duration
}

// ByChance is the tag of an incident that no rule caused.
const ByChance = -1

// Incidents returns what has been done to single messages. They are kept only while there is a trace.
func (n *Network) Incidents() []Incident { return n.incidents }

// Add puts a rule in force until remove is called.
func (n *Network) Add(r *Rule) (remove func()) {
	if r.Chance != 0 {
		r.dice = n.freeDice(r.Action)
	}
	n.rules = append(n.rules, r)
	return func() {
		n.rules = slices.DeleteFunc(n.rules, func(other *Rule) bool { return other == r })
		if r.Action == Hold {
			n.release(r)
		}
	}
}

// freeDice returns a stream's key that no rule in force has. A rule that has no rival always gets the same one,
// so that removing other faults from a plan does not change which messages it picks.
func (n *Network) freeDice(action Action) uint64 {
	const stride = 1 << 8 // above every action
	dice := uint64(action)
	for _, r := range n.rules {
		if r.Action == action && r.dice >= dice {
			dice = r.dice + stride
		}
	}
	return dice
}

func (r *Rule) fitsType(p *kernel.Packet) bool { return r.Type == 0 || r.Type == p.Type }

func (r *Rule) fitsLink(p *kernel.Packet) bool { return among(p.From, r.From) && among(p.To, r.To) }

// among reports whether an instance is in a rule's list. Unlike slices.Contains, it is cheap enough to be inlined twice.
func among(e *kernel.Instance, list []*sim.Env) bool {
	for _, other := range list {
		if other == &e.Env {
			return true
		}
	}
	return list == nil
}

// counts counts a message that fits the rule and is being sent, and reports whether the rule acts on it.
func (r *Rule) counts(key uint64) bool {
	r.matches++
	if r.matches == r.Nth {
		r.nthKey = key
	}
	return r.picks(key)
}

// picks reports whether the message with a key is one of those that Nth and Chance leave.
func (r *Rule) picks(key uint64) bool {
	if r.Nth != 0 && r.nthKey != key {
		return false
	}
	if r.Chance == 0 {
		return true
	}
	dice := sim.NewRand(key, r.dice)
	return dice.Chance(r.Chance)
}
