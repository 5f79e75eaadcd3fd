package links

import (
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/arena"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/sim"
)

// A Network carries the messages of one simulation.
type Network struct {
	sim    *kernel.Sim
	config network.Config
	shape  int
	chancy bool // some message may be lost, duplicated or delayed by chance
	calm   bool

	// ClientsOnce keeps the network from duplicating what clients send and receive.
	ClientsOnce bool
	// Duplicated, if set, is told of each message that will arrive more than once, before any copy does.
	Duplicated func(message any)

	nodes    [sim.MaxNodes + 1][2]*kernel.Instance // by ID, with twins
	clients  []*kernel.Instance
	replicas int           // instances that are not clients
	links    []link        // see link
	types    []messageType // by name

	rules      []*Rule
	held       []heldPacket // in the order in which they were sent
	verdict    verdict
	multiplied bool
	chance     Rule // stands for chance while it acts
	packet     kernel.Packet
	settles    time.Duration
	incidents  []Incident
}

type messageType struct {
	key    uint64
	counts []uint32 // messages so far, by link; nil until the first
}

type link struct {
	key     uint64
	latency sim.Range
	loss    sim.Ratio
	last    time.Duration // the latest arrival so far
	cuts    int32
	held    int32 // messages that wait on it
	sent    int   // messages so far, whatever became of them
}

// New connects all instances of a simulation, whose nodes must have been added before its clients.
func New(s *kernel.Sim, config network.Config) *Network {
	n := arena.Of[Network](s.Arenas()).New()
	n.sim, n.config, n.shape = s, config, max(slices.Index(network.Distributions, config.Distribution), uniform)
	n.chancy = config.Duplicate > 0 || config.Delay > 0
	envs := s.Instances()
	for _, e := range envs {
		switch {
		case e.ID().IsClient():
			continue
		case e.IsCopy():
			n.nodes[e.ID()][1] = e
		default:
			n.nodes[e.ID()][0] = e
		}
		n.replicas++
	}
	n.clients = envs[n.replicas:]
	n.links = arena.Of[link](s.Arenas()).Make(n.replicas * (len(envs) + len(n.clients)))
	seed := sim.NewRand(s.Seed(), 'n')
	base := seed.Uint64()
	for _, node := range envs[:n.replicas] {
		for _, other := range envs {
			n.connect(base, node, other)
			if other.ID().IsClient() {
				n.connect(base, other, node)
			}
		}
	}
	for _, own := range config.Links {
		n.override(own)
	}
	n.chancy = n.chancy || slices.ContainsFunc(n.links, func(l link) bool { return l.loss > 0 })
	s.SetNetwork(n)
	return n
}

func (n *Network) connect(base uint64, from, to *kernel.Instance) {
	key := sim.Mix(sim.Mix(base, from.Key()), to.Key())
	n.links[n.link(from, to)] = link{key: key, latency: n.config.Latency, loss: n.config.Loss}
}

func (n *Network) override(own network.Link) {
	for l := range n.between(n.at(own.From), n.at(own.To)) {
		switch own.Latency {
		case sim.Range{}:
		case sim.Instant:
			l.latency = sim.Range{}
		default:
			l.latency = own.Latency
		}
		if own.Loss != 0 {
			l.loss = max(own.Loss, 0)
		}
	}
}

// at returns the instances that live at an address, or all of them for the zero ID.
func (n *Network) at(id sim.ID) []*sim.Env {
	switch {
	case id == 0:
		return n.sim.Envs()
	case id.IsClient():
		return []*sim.Env{&n.clients[id.Client()-1].Env}
	case n.nodes[id][1] == nil:
		return []*sim.Env{&n.nodes[id][0].Env}
	}
	return []*sim.Env{&n.nodes[id][0].Env, &n.nodes[id][1].Env}
}

// between yields the links from each of some instances to each of some others.
func (n *Network) between(from, to []*sim.Env) iter.Seq[*link] {
	return func(yield func(*link) bool) {
		for _, a := range from {
			sender := kernel.Of(a)
			for _, b := range to {
				linked := a != b && (!a.ID().IsClient() || !b.ID().IsClient())
				if linked && !yield(&n.links[n.link(sender, kernel.Of(b))]) {
					return
				}
			}
		}
	}
}

// link numbers the links: a row for each node, then a shorter one for each client, as clients do not talk to clients.
func (n *Network) link(from, to *kernel.Instance) int {
	width := n.replicas + len(n.clients)
	if from.Index() < n.replicas {
		return from.Index()*width + to.Index()
	}
	return n.replicas*width + (from.Index()-n.replicas)*n.replicas + to.Index()
}

// Route sends a message to every instance that lives at an address.
func (n *Network) Route(from *kernel.Instance, to sim.ID, typ trace.Name, body any) {
	if n.config.Encode {
		body = n.recode(from, to, body)
	}
	switch {
	case to == from.ID(): // Messages to itself never leave a node or client.
		n.packet.Reset(from, from, typ, body, 0)
		n.sim.Transmit(&n.packet, 0)
	case to.IsClient():
		if to.Client() <= len(n.clients) && !from.ID().IsClient() {
			n.carry(from, n.clients[to.Client()-1], typ, body)
		}
	case to > 0 && n.nodes[to][0] != nil:
		n.carry(from, n.nodes[to][0], typ, body)
		if twin := n.nodes[to][1]; twin != nil {
			n.carry(from, twin, typ, n.sim.Messages().Copy(body))
		}
	}
}

func (n *Network) recode(from *kernel.Instance, to sim.ID, body any) any {
	body, err := n.sim.Messages().Recoded(body)
	if err != nil {
		panic(fmt.Errorf("a message from %s to %s does not survive its wire encoding: %w", from.Name(), to, err))
	}
	return body
}

func (n *Network) carry(from, to *kernel.Instance, typ trace.Name, body any) {
	if int(typ) >= len(n.types) || n.types[typ].counts == nil {
		n.addType(typ)
	}
	index := n.link(from, to)
	l, t := &n.links[index], &n.types[typ]
	nth := t.counts[index] + 1
	t.counts[index] = nth
	l.sent++
	key := sim.Mix(l.key^t.key, uint64(nth))
	key = sim.Mix(key, key>>32)
	takes := latency(n.shape, l.latency, key)

	p := &n.packet
	p.Reset(from, to, typ, body, int(nth))
	if l.cuts > 0 {
		p.Fate = trace.Cut
	}
	v := &n.verdict
	v.key = key
	if n.chancy {
		dice := rollFor(key)
		if dice.loses(l.loss) {
			n.strike(p, Drop, 0, v)
		}
		if dice.delays(n.config.Delay) {
			n.strike(p, Delay, latency(uniform, n.config.DelayBy, sim.Mix(key, 'l')), v)
		}
		if dice.duplicates(n.config.Duplicate) {
			n.strike(p, Duplicate, latency(exponential, n.config.DelayBy, sim.Mix(key, 'e')), v)
		}
	}
	if len(n.rules) > 0 {
		n.applyRules(p, v)
	}
	if v.given || n.queuesBehind(l) {
		n.tell(p, l, takes, v)
	} else {
		n.sim.Transmit(p, n.inTurn(p, l, takes))
	}
}

func (n *Network) addType(typ trace.Name) {
	if missing := int(typ) + 1 - len(n.types); missing > 0 {
		n.types = arena.Of[messageType](n.sim.Arenas()).Grow(n.types, missing+64)
		n.types = n.types[:cap(n.types)]
	}
	n.types[typ] = messageType{key: n.sim.Key(typ), counts: arena.Of[uint32](n.sim.Arenas()).Make(len(n.links))}
}

// inTurn returns how long a packet that sets out now takes, given that it may have to keep its place on the link.
func (n *Network) inTurn(p *kernel.Packet, l *link, takes time.Duration) time.Duration {
	if !n.config.InOrder || isStopped(p) {
		return takes
	}
	now := n.sim.Now()
	l.last = max(l.last, now+takes)
	if p.Fate != 0 {
		n.settles = max(n.settles, l.last)
	}
	return l.last - now
}

// Cut stops all messages from each of some instances to each of some others, until heal is called.
// Cuts may overlap.
func (n *Network) Cut(from, to []*sim.Env) (heal func()) {
	for l := range n.between(from, to) {
		l.cuts++
	}
	return func() {
		for l := range n.between(from, to) {
			l.cuts--
		}
	}
}

// Traffic returns how many messages each of some instances has sent to each of some others, whatever became of them.
func (n *Network) Traffic(from, to []*sim.Env) (messages int) {
	for l := range n.between(from, to) {
		messages += l.sent
	}
	return messages
}

// Spare lets chance disturb no message before a time.
func (n *Network) Spare(until time.Duration) {
	chancy := n.chancy
	n.chancy = false
	n.sim.At(until, kernel.ActionRank, func() { n.chancy = chancy && !n.calm })
}

// Calm ends loss, duplication and delay by chance.
func (n *Network) Calm() { n.chancy, n.calm = false, true }

// Settles returns the time until which a delayed message holds up a link that keeps order.
func (n *Network) Settles() time.Duration { return n.settles }

// Disturbs reports whether chance has lost, duplicated or delayed a message, and may again.
func (n *Network) Disturbs() bool { return n.chancy && n.chance.acted > 0 }
