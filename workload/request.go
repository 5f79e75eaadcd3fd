package workload

import (
	"fmt"

	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/wire"
	"github.com/quorumsim/quorumsim/sim"
)

// A Request is an operation on its way to a node. A retry sends the same one again. Nobody may change it.
type Request struct {
	messageType
	recorder

	Client   sim.ID
	Seq      uint64 // counts the client's operations from 1
	Op       Op
	Command  []byte // for the service's Machine
	ReadOnly bool
	// Entry is Client, Seq and Command in one slice: what to propose, for a [Replica] to apply.
	Entry []byte
}

type (
	messageType = wire.RequestType
	// A recorder enters the end of an operation in the history.
	recorder = hidden.Field[func(seq uint64, outcome Outcome, result, reason string)]
)

// String returns the client, the number and the operation, as in `c1#2 get x`.
func (r *Request) String() string { return fmt.Sprintf("%s#%d %s", r.Client, r.Seq, r.Op) }

// ParseEntry takes a Request's Entry apart. It reports false for anything too short to be one.
func ParseEntry(entry []byte) (client sim.ID, seq uint64, command []byte, ok bool) {
	if len(entry) < wire.HeaderSize {
		return 0, 0, nil, false
	}
	client, seq = wire.Header(entry)
	return client, seq, entry[wire.HeaderSize:], true
}
