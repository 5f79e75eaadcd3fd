package network

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// An Action is what a rule does to a message.
type Action uint8

// The actions.
const (
	Drop      Action = iota + 1
	Duplicate        // a second copy arrives By later
	Delay            // it arrives By later
	Hold             // it sets out when the rule is removed
	Alter            // Rule.Alter decides what is sent
)

// A Rule acts on the messages that match it.
type Rule struct {
	From, To []*sim.Env // nil matches all
	Type     sim.Name   // zero matches all
	Nth      int        // only the nth match since the rule was added; zero for all
	Chance   sim.Ratio  // only this share of the matches; zero for all

	Action Action
	By     time.Duration
	// Alter returns what a Byzantine sender says instead of a packet, or nil if it says the same.
	// The stream belongs to that packet.
	Alter func(p *sim.Packet, r *sim.Rand) []Lie
	// Tag comes back in the rule's incidents.
	Tag int

	matches int
	held    []heldPacket
}

// A Lie is a message that a Byzantine sender put in another's place.
type Lie struct {
	Body any
	Note string // for the trace; empty if the message is the original
}

type heldPacket struct {
	sim.Packet
	link  *link
	takes time.Duration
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
	n.rules = append(n.rules, r)
	return func() {
		n.rules = slices.DeleteFunc(n.rules, func(other *Rule) bool { return other == r })
		for i := range r.held {
			n.transmit(&r.held[i].Packet, r.held[i].link, r.held[i].takes)
		}
	}
}

func (r *Rule) applies(p *sim.Packet, key uint64) bool {
	if r.Type != 0 && r.Type != p.Type ||
		r.From != nil && !slices.Contains(r.From, p.From) || r.To != nil && !slices.Contains(r.To, p.To) {
		return false
	}
	if r.matches++; r.Nth != 0 && r.matches != r.Nth {
		return false
	}
	if r.Chance == 0 {
		return true
	}
	dice := sim.NewRand(key, uint64(r.Action))
	return dice.Chance(r.Chance)
}

// A verdict is everything that chance and the rules do to one message.
type verdict struct {
	delay, echo time.Duration // echo is how much later the duplicate comes
	duplicate   bool
	holder      *Rule
	lies        []Lie
}

// disturb carries a packet that chance or a rule may act on.
func (n *Network) disturb(p *sim.Packet, l *link, key uint64, takes time.Duration) {
	var v verdict
	if n.chancy {
		n.rollDice(p, l, key, &v)
	}
	for _, r := range n.rules {
		if r.applies(p, key) {
			n.act(p, r, key, &v)
		}
	}
	if v.lies == nil {
		n.carryOut(p, l, takes, &v)
		return
	}
	for _, lie := range v.lies {
		told := *p
		if lie.Note != "" {
			told.Body, told.Note, told.Fate = lie.Body, lie.Note, p.Fate|sim.Altered
			told.Type = n.sim.Name(n.sim.Messages().TypeOf(lie.Body))
		}
		n.carryOut(&told, l, takes, &v)
	}
}

func (n *Network) rollDice(p *sim.Packet, l *link, key uint64, v *verdict) {
	// Each purpose has its own bits, so that changing one chance leaves the others' outcomes alone.
	bits := sim.Mix(key, 'c')
	hits := func(field uint64, chance sim.Ratio) bool {
		return sim.Ratio(field&(1<<21-1)*uint64(sim.Always)>>21) < chance
	}
	bits ^= bits >> 32
	strike := func(action Action, by time.Duration) {
		n.chance.Action, n.chance.Tag, n.chance.By = action, ByChance, by
		n.act(p, &n.chance, key, v)
	}
	if hits(bits>>43, l.loss) {
		strike(Drop, 0)
	}
	if hits(bits>>22, n.config.Delay) {
		strike(Delay, latency(uniform, n.config.DelayBy, sim.Mix(key, 'l')))
	}
	if hits(bits>>1, n.config.Duplicate) {
		strike(Duplicate, latency(exponential, n.config.DelayBy, sim.Mix(key, 'e')))
	}
}

func (n *Network) act(p *sim.Packet, r *Rule, key uint64, v *verdict) {
	if p.Fate&(sim.Cut|sim.Dropped) != 0 {
		return
	}
	switch r.Action {
	case Drop:
		p.Fate = sim.Dropped
	case Duplicate:
		if n.ClientsOnce && (p.From.ID().IsClient() || p.To.ID().IsClient()) {
			return
		}
		v.duplicate, v.echo = true, max(v.echo, r.By)
	case Delay:
		v.delay += r.By
	case Hold:
		v.holder = r
	case Alter:
		if v.lies != nil {
			return
		}
		dice := sim.NewRand(key, 'a')
		if v.lies = r.Alter(p, &dice); v.lies == nil {
			return
		}
	}
	if n.sim.Tracing() {
		n.incidents = append(n.incidents, Incident{r.Tag, r.Action, p.From.Name(), p.To.Name(), n.sim.Text(p.Type), p.Nth, n.sim.Now(), r.By})
	}
}

func (n *Network) carryOut(p *sim.Packet, l *link, takes time.Duration, v *verdict) {
	if p.Fate&(sim.Cut|sim.Dropped) != 0 {
		n.transmit(p, l, takes)
		return
	}
	if v.delay > 0 || v.holder != nil {
		p.Fate |= sim.Delayed
	}
	if v.holder != nil {
		v.holder.held = append(v.holder.held, heldPacket{*p, l, takes})
		n.sim.Hold(&v.holder.held[len(v.holder.held)-1].Packet)
		return
	}
	n.transmit(p, l, takes+v.delay)
	if v.duplicate {
		p.Body, p.Fate = n.sim.Messages().Copy(p.Body), p.Fate&sim.Altered|sim.Duplicated
		n.transmit(p, l, takes+v.echo)
	}
}
