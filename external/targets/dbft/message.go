package dbft

import (
	"fmt"

	"github.com/quorumsim/quorumsim/sim"
)

// The messages besides consensus payloads and clients' requests.
type (
	getTransactions []hash
	transactions    []transaction
	getBlocks       struct{ after uint32 }
	blocks          []*block
	// A receipt tells a client the result of its request.
	receipt struct {
		seq    uint64
		result string
	}
)

func (r receipt) String() string { return fmt.Sprintf("#%d %q", r.seq, r.result) }

func messageType(message any) string {
	switch m := message.(type) {
	case *payload:
		return m.kind.String()
	case getTransactions:
		return "GetTransactions"
	case transactions:
		return "Transactions"
	case getBlocks:
		return "GetBlocks"
	case blocks:
		return "Blocks"
	}
	return "Receipt"
}

// contents names the blocks that a message proposes or serves. No message is a handover:
// a validator that has signed a block stays in its view, so a new primary has nothing to keep.
func contents(message any) (c sim.Contents) {
	switch m := message.(type) {
	case *payload:
		if proposed := m.proposedBlock(); proposed != nil {
			c.Entries = append(c.Entries, uint64(proposed.Hash()))
		}
	case blocks:
		for _, b := range m {
			c.Entries = append(c.Entries, uint64(b.Hash()))
		}
	}
	return c
}
