package links

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// A verdict is everything that chance and the rules do to one message. Between messages it holds at most a key.
type verdict struct {
	key      uint64 // of the message
	given    bool   // anything has acted on it
	delay    time.Duration
	echoes   []time.Duration // how much later each duplicate comes
	holder   *Rule
	lies     []Lie
	liars    int  // rules that told them
	replaced bool // only the lies are sent
}

// fewLiars is as many rules as may each add a lie to one message, without that counting as [Network.Multiplies].
// It is as many as a seed draws.
const fewLiars = 6

// Multiplies reports whether rules have heaped copies on one message. Nodes that answer each copy then make
// a flood by no fault of their own.
func (n *Network) Multiplies() bool { return n.multiplied }

func (n *Network) applyRules(p *kernel.Packet, v *verdict) {
	for _, r := range n.rules {
		if r.fitsType(p) && r.fitsLink(p) && r.counts(v.key) {
			n.act(p, r, v)
		}
	}
}

// tell sends a packet, or the lies that go with it or in its place, and empties the verdict.
func (n *Network) tell(p *kernel.Packet, l *link, takes time.Duration, v *verdict) {
	if !v.replaced {
		truth := *p
		n.carryOut(&truth, l, takes, v)
	}
	for _, lie := range v.lies {
		told := *p
		told.Body, told.Note, told.Fate = lie.Body, lie.Note, p.Fate|trace.Altered
		told.Type = n.sim.Name(n.sim.Messages().TypeOf(lie.Body))
		n.carryOut(&told, l, takes, v)
	}
	*v = verdict{echoes: v.echoes[:0]}
}

// A roll is the random bits of one message. Loss, delay and duplication each look at bits of their own,
// so that changing one chance leaves the outcomes of the others alone.
type roll uint64

func rollFor(key uint64) roll {
	bits := sim.Mix(key, 'c')
	return roll(bits ^ bits>>32)
}

func (r roll) loses(chance sim.Ratio) bool      { return hits(uint64(r)>>(2*diceBits+1), chance) }
func (r roll) delays(chance sim.Ratio) bool     { return hits(uint64(r)>>(diceBits+1), chance) }
func (r roll) duplicates(chance sim.Ratio) bool { return hits(uint64(r)>>1, chance) }

// diceBits is a third of a message's random bits, and enough for a chance in parts per million.
const diceBits = 21

// hits reports whether the lowest of some random bits fall within a chance.
func hits(random uint64, chance sim.Ratio) bool {
	return sim.Ratio(random&(1<<diceBits-1)*uint64(sim.Always)>>diceBits) < chance
}

// strike has chance act on a packet as a rule would.
func (n *Network) strike(p *kernel.Packet, action Action, by time.Duration, v *verdict) {
	n.chance.Action, n.chance.Tag, n.chance.By = action, ByChance, by
	n.act(p, &n.chance, v)
}

func isStopped(p *kernel.Packet) bool { return p.Fate&(trace.Cut|trace.Dropped) != 0 }

// act adds what one rule does to a packet's verdict.
func (n *Network) act(p *kernel.Packet, r *Rule, v *verdict) {
	if isStopped(p) {
		return
	}
	switch r.Action {
	case Drop:
		p.Fate = trace.Dropped
	case Duplicate:
		if n.ClientsOnce && (p.From.ID().IsClient() || p.To.ID().IsClient()) {
			return
		}
		if !slices.Contains(v.echoes, r.By) { // One copy does for all rules that want it at the same time.
			v.echoes = append(v.echoes, r.By)
		}
		n.multiplied = n.multiplied || len(v.echoes) > 1
	case Delay:
		v.delay = min(v.delay+r.By, sim.MaxTime)
	case Hold:
		v.holder = r
	case Alter:
		dice := sim.NewRand(v.key, 'a'+uint64(len(v.lies))<<8)
		lies, instead := r.Alter(p, &dice)
		if lies == nil {
			return
		}
		v.lies, v.replaced = append(v.lies, lies...), v.replaced || instead
		v.liars++
		n.multiplied = n.multiplied || v.liars > fewLiars
	}
	v.given = true
	r.acted++
	if n.sim.Tracing() {
		n.incidents = append(n.incidents, Incident{
			Tag: r.Tag, Action: r.Action, At: n.sim.Now(), By: r.By,
			From: p.From.Name(), To: p.To.Name(), Type: n.sim.Text(p.Type), Nth: p.Nth,
		})
	}
}

// carryOut sends a packet and its duplicates as the verdict says.
func (n *Network) carryOut(p *kernel.Packet, l *link, takes time.Duration, v *verdict) {
	if isStopped(p) {
		n.sim.Transmit(p, n.inTurn(p, l, takes))
		return
	}
	held := v.holder != nil || n.queuesBehind(l)
	if v.delay > 0 || held {
		p.Fate |= trace.Delayed
	}
	send := func(takes time.Duration) {
		if held {
			n.hold(p, l, takes, v)
		} else {
			n.sim.Transmit(p, n.inTurn(p, l, takes))
		}
	}
	if len(v.echoes) > 0 && n.Duplicated != nil {
		n.Duplicated(p.Body)
	}
	send(takes + v.delay)
	for _, echo := range v.echoes {
		p.Body, p.Fate = n.sim.Messages().Copy(p.Body), p.Fate|trace.Duplicated
		send(takes + v.delay + echo)
	}
}
