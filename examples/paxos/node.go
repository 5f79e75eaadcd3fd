package paxos

import (
	"log/slog"
	"math/rand/v2"
)

// Host is what a node needs from the program around it.
type Host interface {
	// Send may lose, repeat and reorder messages. It is also used for those of a node to itself.
	Send(to int, m Message)
	// Store appends a record to stable storage, and returns once it is durable. One for slot 0 is a promise.
	Store(record Vote) error
	// Deliver is given the chosen values in order, and from slot 1 again after a restart. An empty one fills a gap.
	Deliver(slot uint64, value []byte)
	// Elected says that the node has become the leader.
	Elected(Ballot)
}

// Config describes a node. All fields are needed.
type Config struct {
	ID, Nodes int // the nodes are 1 to Nodes
	Host      Host
	Rand      rand.Source
	Logger    *slog.Logger
}

// ElectionTicks is the least number of ticks for which a node waits for a leader, who sends a heartbeat at each.
const ElectionTicks = 4

// A Node is one member of a cluster. It is not safe for concurrent use.
// Once a method has returned an error, which is its storage's, the node must be dropped and started again.
type Node struct {
	config   Config
	rand     *rand.Rand
	patience int // ticks until it stands for leader

	acceptor
	learner
	highest  Ballot    // that it has heard of
	proposer *proposer // nil unless it leads, or tries to
}

// New starts a node from the records that it has stored.
func New(config Config, records []Vote) *Node {
	n := &Node{config: config, rand: rand.New(config.Rand)}
	for _, record := range records {
		n.remember(record)
	}
	n.highest = n.promised
	n.wait()
	return n
}

// Leader returns the node that was last heard to lead or stand, or 0.
func (n *Node) Leader() int {
	if n.highest == 0 {
		return 0
	}
	return int(n.highest%Ballot(n.config.Nodes)) + 1
}

// Leads reports whether the node takes proposals.
func (n *Node) Leads() bool { return n.proposer != nil && n.proposer.leads }

// Tick tells the node that time has passed.
func (n *Node) Tick() error {
	if n.Leads() {
		n.heartbeat()
		return nil
	}
	n.patience--
	if n.patience > 0 {
		return nil
	}
	return n.stand()
}

// Step handles a message.
func (n *Node) Step(from int, message Message) error {
	switch m := message.(type) {
	case Prepare:
		return n.onPrepare(from, m)
	case Accept:
		return n.onAccept(from, m)
	case Promise:
		n.onPromise(from, m)
	case Accepted:
		n.onAccepted(from, m)
	case Reject:
		n.hear(m.Promised)
	case Heartbeat:
		if n.admits(from, m.Ballot) && m.Delivered > n.Delivered() {
			n.config.Host.Send(from, Fetch{n.Delivered() + 1})
		}
	case Fetch:
		n.onFetch(from, m)
	case Chosen:
		n.learn(m)
	}
	return nil
}

// hear gives way to a higher ballot.
func (n *Node) hear(b Ballot) {
	if b > n.highest {
		n.highest = b
		n.proposer = nil
		n.wait()
	}
}

func (n *Node) wait() { n.patience = ElectionTicks + n.rand.IntN(ElectionTicks+1) }

func (n *Node) broadcast(m Message) {
	for to := 1; to <= n.config.Nodes; to++ {
		n.config.Host.Send(to, m)
	}
}
