package raft

import (
	"slices"
	"time"
)

// progress is what a leader knows of one follower. Always match < next <= last index + 1.
type progress struct {
	match uint64 // the follower's log is durable and equals the leader's up to here
	next  uint64 // the first entry to send

	// probing means that next is a guess. One append is then sent at a time, and next stays.
	probing  bool
	inflight int // unanswered appends with entries

	round      uint64        // the latest read round that it has answered
	leaseUntil time.Duration // it helps to elect nobody before this time on the leader's clock
}

// track starts to probe the given servers from the end of the leader's log.
func (n *Node) track(servers Set) {
	n.progress = slices.Grow(n.progress, servers.Len()+1)
	for id := range servers.All {
		for int(id) >= len(n.progress) {
			n.progress = append(n.progress, progress{})
		}
		n.progress[id] = progress{next: n.log.last() + 1, probing: true, leaseUntil: longAgo}
	}
}

// replicate sends a follower as much as its window allows, and reports whether that was anything.
func (n *Node) replicate(to ID) (sent bool) {
	p := &n.progress[to]
	window := n.opts.MaxInflight
	if p.probing {
		window = 1
	}
	for p.next <= n.log.last() && p.inflight < window {
		n.sendAppend(to, n.opts.MaxEntries)
		if p.probing {
			return true
		}
		sent = true
	}
	return sent
}

// sendAppend sends up to limit entries, or the snapshot if that has replaced them.
func (n *Node) sendAppend(to ID, limit int) {
	p := &n.progress[to]
	prev := p.next - 1
	if prev < n.log.base {
		n.sendSnapshot(to)
		return
	}
	m := n.leaderMessage(AppendEntries, to)
	m.Index, m.LogTerm = prev, n.log.term(prev)
	if count := min(limit, int(n.log.last()-prev)); count > 0 {
		m.Entries = n.log.after(prev)[:count:count]
		if count > 1 {
			n.emit(Batched, to, p.next)
		}
		if p.inflight > 0 {
			n.emit(Pipelined, to, p.next)
		}
		p.inflight++
		if !p.probing {
			p.next += uint64(count)
		}
	}
	n.send(m)
}

func (n *Node) leaderMessage(kind MessageKind, to ID) *Message {
	m := n.message(kind, to)
	m.Commit = n.commit
	m.Voters = n.config.electorate()
	m.Round = n.round
	m.Sent = n.now
	return m
}

// handleAppend is the follower's side of AppendEntries (§5.3).
func (n *Node) handleAppend(m *Message) {
	n.follow(m)
	prev, entries := m.Index, m.Entries
	verified := prev + uint64(len(entries))
	if prev < n.commit {
		// Committed entries match every later leader's, and may be compacted already.
		entries = entries[min(n.commit, verified)-prev:]
		prev = n.commit
	} else if !n.log.has(prev, m.LogTerm) {
		n.rejectAppend(m)
		return
	}
	n.mergeEntries(prev, entries)
	n.acknowledge(m, verified)
	// Entries beyond those that this message verified may be left over from another leader.
	n.commitTo(min(m.Commit, verified))
}

// mergeEntries makes entries follow prev. It truncates only at a real conflict: a late message
// must not take away entries that have been acknowledged since it was sent.
func (n *Node) mergeEntries(prev uint64, entries []Entry) {
	for len(entries) > 0 && n.log.has(prev+1, entries[0].Term) {
		prev, entries = prev+1, entries[1:]
	}
	if len(entries) == 0 {
		return
	}
	if prev < n.log.last() {
		n.log.truncate(prev + 1)
		n.emit(Truncated, n.leader, prev+1)
		n.rollBackConfig()
	}
	n.appendEntries(entries...)
}

// acknowledge tells the leader that the log matches up to index, once that is durable.
func (n *Node) acknowledge(request *Message, index uint64) {
	n.send(n.appendReply(request, index))
}

// rejectAppend names the last entry that may match: none of a term above the leader's can.
func (n *Node) rejectAppend(request *Message) {
	m := n.appendReply(request, request.Index)
	m.Reject, m.Hint = true, n.log.lastUpTo(request.Index, request.LogTerm)
	m.LogTerm = n.log.term(m.Hint)
	n.send(m)
}

func (n *Node) appendReply(request *Message, index uint64) *Message {
	n.sync()
	m := n.message(AppendReply, request.From)
	m.Index = index
	m.Round = request.Round
	m.Sent = request.Sent
	return m
}

func (n *Node) handleAppendReply(m *Message) {
	if n.role != Leader || !n.followers().Has(m.From) || m.Index > n.log.last() {
		return
	}
	p := &n.progress[m.From]
	n.active = n.active.With(m.From)
	p.round = max(p.round, m.Round)
	p.leaseUntil = max(p.leaseUntil, m.Sent+n.opts.ElectionMin-n.opts.ClockDrift)
	switch {
	case m.Reject && m.Index == 0:
		n.introduce(m.From, m.Hint)
	case m.Reject:
		n.backtrack(p, m)
	default:
		// Only the request that was answered says what the follower holds.
		p.acknowledged(m.Index)
		if p.match > n.commit {
			n.advanceCommit()
		}
	}
	// The commit may have removed this leader, or that follower.
	if n.role == Leader && n.followers().Has(m.From) {
		n.replicate(m.From)
		n.continueTransfer(m.From)
		n.serveReads()
	}
}

func (p *progress) acknowledged(index uint64) {
	if index+1 >= p.next {
		p.next = index + 1
		p.probing = false
		p.inflight = 0
	} else if index > p.match && !p.probing {
		p.inflight = max(p.inflight-1, 0)
	}
	p.match = max(p.match, index)
}

// backtrack moves next down after a rejection, unless that answers an outdated request.
func (n *Node) backtrack(p *progress, m *Message) {
	if m.Index <= p.match || p.probing && m.Index != p.next-1 {
		return
	}
	prev := m.Index - 1
	if !n.opts.SlowBacktracking {
		prev = n.log.lastUpTo(min(prev, m.Hint), m.LogTerm)
	} else if !p.probing {
		prev = p.match // The logs have matched, so an append was lost, and there is nothing to search for.
	}
	p.next = max(prev, p.match) + 1
	p.probing = true
	p.inflight = 0
	n.emit(Backtracked, m.From, p.next)
}
