package raft

import (
	"slices"
	"time"
)

// Request is a client's command.
//
// A client has one request outstanding, and numbers its requests, reads too, with a rising Seq.
// Until it has a reply it may submit the same request again, at any server; it takes effect at
// most once. It may also give up and go on, and then the request takes effect before the
// client's next write or not at all. The cluster keeps the latest reply of every client for good,
// so whoever reuses a Client must go on from its last Seq: an earlier write is never answered.
type Request struct {
	Client, Seq uint64
	// Command must not be modified once submitted.
	Command []byte
	// ReadOnly sends the command to [StateMachine.Query], in the way of [Options.Reads].
	ReadOnly bool
}

// Reply is the result of a [Request].
type Reply struct {
	Client, Seq uint64
	// Result is shared with the client's session, and must not be modified.
	Result []byte
}

// pending is a request on its way through a server.
type pending struct {
	entry  Entry
	origin ID // the server at which the client waits

	expires time.Duration // if held: when to drop it
	awaits  uint64        // if logged: its index; if a read: its round
}

// withRoom spares a list that grows with the number of clients its smallest reallocations.
func withRoom[T any](list []T) []T {
	const usualClients = 4
	if cap(list) == 0 {
		return make([]T, 0, usualClients)
	}
	return list
}

// Submit takes a client's request at any server. A follower forwards it to the leader, and a
// server that knows no leader holds it for [Options.HoldTimeout]. The answer comes through this
// server's [Host.Reply], or never: clients time out and retry. An error wraps [ErrStopped].
func (n *Node) Submit(now time.Duration, r Request) error {
	e := Entry{Kind: EntryWrite, Client: r.Client, Seq: r.Seq, Command: r.Command}
	if r.ReadOnly {
		e.Kind = EntryRead
	}
	if n.begin(now) {
		n.route(pending{entry: e, origin: n.opts.ID}, true)
	}
	return n.finish()
}

// route serves, forwards or holds a request. One that was forwarded may be forwarded again only
// in a later term, so it cannot circle.
func (n *Node) route(p pending, mayForward bool) {
	switch {
	case n.role == Leader && n.successor == None:
		n.serve(p)
	case n.role != Leader && n.leader != None && mayForward:
		n.emit(RequestForwarded, n.leader, 0)
		m := n.message(Forward, n.leader)
		m.Origin, m.Entries = p.origin, n.parcel(p.entry)
		n.send(m)
	default:
		n.hold(p)
	}
}

func (n *Node) serve(p pending) {
	if p.entry.Kind == EntryRead && n.opts.Reads != ReadByLog {
		n.read(p)
		return
	}
	if latest := n.sessions.covering(&p.entry); latest != nil && p.entry.Kind == EntryWrite {
		if latest.Seq == p.entry.Seq {
			n.emit(ReplyRepeated, None, 0)
			n.answer(&p, latest.Result)
		}
		return
	}
	p.entry.Term = n.term
	if !n.joinLogged(&p) && n.admit() {
		p.awaits = n.propose(p.entry)
		n.logged = append(withRoom(n.logged), p)
	}
}

// joinLogged makes a retry wait for the entry that its request already has in this term, and
// reports whether there is one. Logging every retry would make a slow cluster slower still.
func (n *Node) joinLogged(retry *pending) bool {
	at := -1
	for i := range n.logged {
		p := &n.logged[i]
		if p.entry.Client != retry.entry.Client || p.entry.Seq != retry.entry.Seq || p.entry.Term != n.term {
			continue
		}
		if p.origin == retry.origin {
			return true
		}
		at, retry.awaits = i, p.awaits
	}
	if at >= 0 && n.admit() {
		n.logged = slices.Insert(n.logged, at, *retry)
	}
	return at >= 0
}

// admit reports whether there is room for one more waiting request.
func (n *Node) admit() bool {
	if len(n.held)+len(n.logged)+len(n.reads) >= n.opts.MaxPending {
		n.emit(RequestShed, None, 0)
		return false
	}
	return true
}

func (n *Node) hold(p pending) {
	if n.admit() {
		p.expires = n.now + n.opts.HoldTimeout
		n.held = append(withRoom(n.held), p)
		n.emit(RequestHeld, None, 0)
	}
}

// releaseHeld routes the held requests once there is a leader to take them.
func (n *Node) releaseHeld() {
	held := n.held
	n.held = n.held[:0]
	for _, p := range held {
		n.route(p, true)
	}
}

func (n *Node) expireHeld() {
	expired := 0
	for ; expired < len(n.held) && n.held[expired].expires <= n.now; expired++ {
		n.emitEntry(RequestExpired, 0, &n.held[expired].entry)
	}
	if expired > 0 {
		n.held = slices.Delete(n.held, 0, expired)
	}
}

// answerLogged settles the requests that waited for the index that has just committed, as e.
// They outlast their leader's term, for their entries may still commit; but so may another
// leader's at the same index, and the term tells which did.
func (n *Node) answerLogged(e *Entry, result []byte, current bool) {
	settled := 0
	for ; settled < len(n.logged) && n.logged[settled].awaits <= n.commit; settled++ {
		p := &n.logged[settled]
		if p.awaits != n.commit || p.entry.Term != e.Term {
			continue
		}
		if p.entry.Kind == EntryRead {
			n.answerRead(p, ServedByLog)
		} else if current {
			n.answer(p, result)
		}
	}
	if settled == len(n.logged) {
		n.logged = n.logged[:0]
	} else {
		n.logged = n.logged[settled:]
	}
}

// forgetLoggedAfter drops the requests whose entries a new leader's log no longer reaches.
func (n *Node) forgetLoggedAfter(index uint64) {
	n.logged = slices.DeleteFunc(n.logged, func(p pending) bool { return p.awaits > index })
}

func (n *Node) answer(p *pending, result []byte) {
	if p.origin == n.opts.ID {
		n.host.Reply(Reply{Client: p.entry.Client, Seq: p.entry.Seq, Result: result})
		return
	}
	m := n.message(ForwardReply, p.origin)
	m.Entries = n.parcel(Entry{Client: p.entry.Client, Seq: p.entry.Seq, Command: result})
	n.send(m)
}

// parcelsPerAllocation is how many forwarding messages share one allocation.
const parcelsPerAllocation = 8

// parcel returns a slice that holds e and never changes.
func (n *Node) parcel(e Entry) []Entry {
	if len(n.parcels) == 0 {
		n.parcels = make([]Entry, parcelsPerAllocation)
	}
	p := n.parcels[:1:1]
	p[0], n.parcels = e, n.parcels[1:]
	return p
}
