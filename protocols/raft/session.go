package raft

import (
	"slices"
	"sort"
)

// sessions holds each client's latest reply, sorted by client. It is part of the replicated
// state, and makes a request take effect once however often it is logged (thesis §6.3).
type sessions []Reply

func (s sessions) find(client uint64) (int, bool) {
	// Unlike slices.BinarySearchFunc, this is inlined and copies no element.
	i := sort.Search(len(s), func(i int) bool { return s[i].Client >= client })
	return i, i < len(s) && s[i].Client == client
}

// covering returns the client's latest reply if that is to the request in e or a later one.
func (s sessions) covering(e *Entry) *Reply {
	if i, ok := s.find(e.Client); ok && s[i].Seq >= e.Seq {
		return &s[i]
	}
	return nil
}

func (s *sessions) record(r Reply) {
	if i, ok := s.find(r.Client); ok {
		(*s)[i] = r
	} else {
		*s = slices.Insert(withRoom(*s), i, r)
	}
}

// execute applies a committed write unless its session has seen it, and returns its result.
// The result is not current if the client has gone on to a later request.
func (n *Node) execute(e *Entry) (result []byte, current bool) {
	if latest := n.sessions.covering(e); latest != nil {
		n.emitEntry(DuplicateSkipped, n.commit, e)
		return latest.Result, latest.Seq == e.Seq
	}
	result = n.opts.StateMachine.Apply(e.Command)
	n.sessions.record(Reply{Client: e.Client, Seq: e.Seq, Result: result})
	n.emitEntry(Applied, n.commit, e)
	return result, true
}
