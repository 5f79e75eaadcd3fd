package main

import (
	"slices"

	"github.com/quorumsim/quorumsim/protocols/raft"
)

// The library's IDs are this node's own business: they never reach the wire or the disk.
const (
	selfID raft.ID = 1 // peers follow it, in the order of --peers

	// A candidate need not be among the peers. One guest may hold our vote while another asks for it.
	guestA = raft.MaxID - 2
	guestB = raft.MaxID - 1
	// A heartbeat does not say who sent it.
	anonymousLeader = raft.MaxID

	maxPeers = int(guestA - selfID - 1)
)

// A roster holds the address of each ID.
type roster [raft.MaxID + 1]string

// newRoster returns the roster of a cluster, and its voters.
func newRoster(self string, peers []string) (*roster, raft.Set) {
	r := &roster{selfID: self}
	voters := raft.SetOf(selfID)
	for i, peer := range peers {
		id := selfID + 1 + raft.ID(i)
		r[id] = peer
		voters = voters.With(id)
	}
	return r, voters
}

// identify returns the ID of an address, and None for the empty one. A stranger becomes
// the guest that does not hold our vote.
func (r *roster) identify(address string, vote raft.ID) raft.ID {
	if id := slices.Index(r[:], address); id >= 0 {
		return raft.ID(id)
	}
	guest := guestA
	if vote == guestA {
		guest = guestB
	}
	r[guest] = address
	return guest
}
