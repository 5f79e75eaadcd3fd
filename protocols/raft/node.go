package raft

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"
)

// Never is the deadline of a node that has nothing to wait for.
const Never = time.Duration(math.MaxInt64)

// longAgo is before every reading of a clock.
const longAgo = time.Duration(math.MinInt64)

// ErrStopped is wrapped by the error of every call once storage or a restore has failed.
// The node has no further effects; the host should start a new one from its storage.
var ErrStopped = errors.New("raft: node stopped")

// Node is one server. It is not safe for concurrent use.
//
// Every input carries now, a reading of the server's own monotonic clock from any origin,
// taken after that input arrived.
type Node struct {
	opts Options
	host Host
	now  time.Duration
	err  error   // why the node stopped
	out  Message // the message being sent

	// Stored state.
	term     uint64
	vote     ID
	log      log
	snapshot *Snapshot // covers the log up to its base; nil until the server has a configuration
	unsynced bool

	// Elections.
	role           Role
	leader         ID
	votes          Set           // granted to this node's latest candidacy
	timeoutAt      time.Duration // when to stand or, for a leader, to check its quorum
	loyalUntil     time.Duration // until when the leader last heard counts as alive
	blocksElection bool          // it has refused a candidate for its log, and has neither stood nor heard a leader since
	leadersVoters  Set           // as that leader last told them
	lastContact    time.Duration

	// Membership.
	configs      []configEntry // the snapshot's, then those in the log
	config       Config        // the last of them
	firstConfigs [2]configEntry
	ticket       uint64 // what an introduction must quote

	// The replicated service. An entry is applied as soon as it commits.
	commit   uint64
	sessions sessions
	captured []*Snapshot // waiting for SnapshotTrailing more commits

	// Requests.
	held    []pending // for a leader, oldest first
	logged  []pending // for their entries to commit, by index
	parcels []Entry   // unused room for the payloads of forwarding messages

	leadership
}

// New starts a server from its storage, as a follower. With empty storage it has no configuration, and waits
// until a leader adds it to a cluster or [Node.Bootstrap] founds one.
func New(now time.Duration, opts Options) (*Node, error) {
	opts.setDefaults()
	if err := opts.validate(); err != nil {
		return nil, err
	}
	state, err := opts.Storage.Load()
	if err != nil {
		return nil, fmt.Errorf("raft: load: %w", err)
	}
	if state.Snapshot == nil && opts.Initial != (Config{}) {
		state.Snapshot = &Snapshot{Config: opts.Initial}
	}
	if err := state.validate(); err != nil {
		return nil, err
	}
	n := &Node{opts: opts, host: opts.Host, now: now, term: state.Term, vote: state.Vote, loyalUntil: longAgo, lastContact: Never}
	n.configs = n.firstConfigs[:0]
	n.resign()
	if n.term > 0 {
		n.emit(EnteredTerm, None, 0)
	}
	if opts.Reads == ReadByLease && (n.term > 0 || state.Snapshot == nil) {
		// A lease may rest on a heartbeat that this server, or the last with its ID, answered just before it stopped.
		n.loyalUntil = now + opts.ElectionMin
	}
	if state.Snapshot != nil {
		n.restore(state.Snapshot, None)
	} else {
		n.awaitIntroduction()
	}
	if n.err != nil {
		return nil, n.err
	}
	n.log.entries = slices.Clip(state.Entries)
	n.adoptConfigsAfter(n.log.base)
	n.resetElectionTimer()
	return n, nil
}

// Step handles a message from another server, and neither keeps nor modifies *m. An error
// wraps [ErrMalformed], and then nothing has changed, or [ErrStopped].
func (n *Node) Step(now time.Duration, m *Message) error {
	if err := m.validate(); err != nil {
		return err
	}
	if m.To != n.opts.ID {
		return malformed("meant for another server")
	}
	if n.begin(now) {
		n.step(m)
	}
	return n.finish()
}

func (n *Node) step(m *Message) {
	switch m.Kind {
	case Forward:
		n.route(pending{entry: m.Entries[0], origin: m.Origin}, m.Term < n.term)
	case ForwardReply:
		e := &m.Entries[0]
		n.host.Reply(Reply{Client: e.Client, Seq: e.Seq, Result: e.Command})
	default:
		if n.reconcileTerms(m) {
			n.dispatch(m)
		}
	}
}

// reconcileTerms applies the rules for terms (§5.1), and reports whether m is still to be handled.
func (n *Node) reconcileTerms(m *Message) bool {
	switch {
	case m.Term < n.term:
		n.answerStale(m)
		return false
	case m.Kind == PreVote || m.Kind == PreVoteReply && !m.Reject:
		// These speak of a term that nobody has begun.
	case m.Kind == RequestVote && n.ignoresCandidate(m):
		n.emit(VoteIgnored, m.From, 0)
		return false
	case m.Term > n.term:
		n.becomeFollower(m.Term)
	}
	return true
}

// answerStale tells the sender of a request that its term is over. Under pre-vote it might
// otherwise never find out, and this server could neither follow it nor vote for it.
func (n *Node) answerStale(m *Message) {
	switch m.Kind {
	case RequestVote, PreVote, AppendEntries, InstallSnapshot, Introduce:
		n.sync()
		n.send(n.message(StaleTerm, m.From))
	default:
	}
}

func (n *Node) dispatch(m *Message) {
	switch m.Kind {
	case AppendEntries, InstallSnapshot, Introduce:
		n.handleFromLeader(m)
	case AppendReply:
		n.handleAppendReply(m)
	case RequestVote:
		n.handleRequestVote(m)
	case PreVote:
		n.handlePreVote(m)
	case VoteReply, PreVoteReply:
		n.handleVoteReply(m)
	case TimeoutNow:
		n.handleTimeoutNow(m)
	default: // StaleTerm says nothing but its term.
	}
}

func (n *Node) handleFromLeader(m *Message) {
	switch {
	case !n.hasConfig():
		n.handleAsJoiner(m)
	case m.Kind == AppendEntries:
		n.handleAppend(m)
	default: // To a server that has joined, an introduction is only a snapshot.
		n.handleSnapshot(m)
	}
}

// Deadline returns when to call [Node.Tick] next, or [Never]. Any input may change it.
func (n *Node) Deadline() time.Duration {
	if n.err != nil {
		return Never
	}
	at := min(n.timeoutAt, n.heartbeatAt, n.flushAt, n.transferUntil)
	if len(n.held) > 0 {
		at = min(at, n.held[0].expires)
	}
	return at
}

// Tick does whatever is due at now. Calling it early is harmless. An error wraps [ErrStopped].
func (n *Node) Tick(now time.Duration) error {
	if !n.begin(now) {
		return n.err
	}
	n.expireHeld()
	if n.now >= n.timeoutAt {
		if n.role == Leader {
			n.checkQuorum()
		} else {
			n.handleElectionTimeout()
		}
	}
	if n.now >= n.transferUntil {
		n.abortTransfer()
	}
	if n.now >= n.heartbeatAt {
		n.heartbeat()
	}
	return n.finish()
}

// begin opens the handling of an input, and reports whether the node still runs.
func (n *Node) begin(now time.Duration) bool {
	n.now = max(n.now, now)
	return n.err == nil
}

// finish closes the handling of an input: whatever it gave the leader to do goes out as one batch.
func (n *Node) finish() error {
	for n.flushAt <= n.now && n.flushAt != Never && n.err == nil {
		n.flush()
	}
	return n.err
}

// stop ends the node. The rest of the current input runs, but neither host nor disk hears of it.
func (n *Node) stop(cause error) {
	n.err = fmt.Errorf("%w: %w", ErrStopped, cause)
	n.host, n.opts.Storage = silence{}, silence{}
}

// message starts a message in the current term. It is valid until the next one is started.
func (n *Node) message(kind MessageKind, to ID) *Message {
	n.out = Message{Kind: kind, From: n.opts.ID, To: to, Term: n.term}
	return &n.out
}

func (n *Node) send(m *Message) { n.host.Send(m) }
