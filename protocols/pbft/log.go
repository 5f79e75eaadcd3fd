package pbft

import "math/bits"

// slot is what a replica knows of one sequence between the water marks.
type slot struct {
	seq       Seq
	proposal  *Message // the PrePrepare accepted last, perhaps in an earlier view
	early     *Message // a PrePrepare of a view that has not started here
	prepares  tally
	commits   tally
	prepared  *Message // the PrepareProof of the highest view
	committed *Message // a CommitProof
}

// log is a ring of slots at least as long as the window, so that sequences in the window never share one.
type log struct {
	slots   []slot
	highest Seq // that has a proposal or has committed
}

func newLog(window Seq, replicas int) log {
	size := 1 << bits.Len64(uint64(window-1)) // A power of two, so that a mask finds a slot.
	slots := make([]slot, size)
	votes := make(slab[*Message], 2*replicas*len(slots))
	for i := range slots {
		slots[i].prepares.votes = votes.take(replicas)
		slots[i].commits.votes = votes.take(replicas)
	}
	return log{slots: slots}
}

// at returns the slot of a sequence in the window, and drops what an earlier sequence left there.
func (l *log) at(seq Seq) *slot {
	s := &l.slots[seq&Seq(len(l.slots)-1)]
	if s.seq != seq {
		s.reuseFor(seq)
	}
	return s
}

func (s *slot) reuseFor(seq Seq) {
	if s.seq != 0 {
		clear(s.prepares.votes)
		clear(s.commits.votes)
		*s = slot{prepares: tally{votes: s.prepares.votes}, commits: tally{votes: s.commits.votes}}
	}
	s.seq = seq
}

func (r *Replica) highWaterMark() Seq { return r.stable.Seq + r.cfg.Window }

func (r *Replica) inWindow(seq Seq) bool { return seq > r.stable.Seq && seq <= r.highWaterMark() }

// tally holds each replica's first vote in the highest view that it has voted in. Votes may come before the
// proposal and before their view.
type tally struct {
	votes []*Message
	count int // of the votes that back the slot's proposal
}

// backs reports whether a vote, or a proof's pre-prepare, is about the same thing as subject.
func backs(vote, subject *Message) bool {
	if vote == nil || subject == nil {
		return false
	}
	return vote.View == subject.View && vote.Seq == subject.Seq && vote.Digest.equal(&subject.Digest)
}

// add counts a vote in place of its sender's vote from an earlier view.
func (t *tally) add(vote, proposal *Message) {
	if old := t.votes[vote.From]; old != nil {
		if old.View >= vote.View {
			return
		}
		if backs(old, proposal) {
			t.count--
		}
	}
	t.votes[vote.From] = vote
	if backs(vote, proposal) {
		t.count++
	}
}

func (t *tally) recount(proposal *Message) { t.count = countBacking(t.votes, proposal) }

func countBacking(votes []*Message, subject *Message) int {
	count := 0
	for _, vote := range votes {
		if backs(vote, subject) {
			count++
		}
	}
	return count
}

// appendBacking appends to list the first votes that back subject, and at most so many.
func appendBacking(list, votes []*Message, subject *Message, most int) []*Message {
	full := len(list) + most
	for _, vote := range votes {
		if len(list) < full && backs(vote, subject) {
			list = append(list, vote)
		}
	}
	return list
}
