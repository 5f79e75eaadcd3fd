package dbft

import (
	"slices"

	"github.com/nspcc-dev/dbft"

	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A ledger is a node's chain, the state that it leads to, and the transactions that wait for a block.
type ledger struct {
	env      *sim.Env
	chain    []*block // from height 1
	machine  workload.Machine
	receipts map[sim.ID]receipt // of each client's latest transaction
	known    map[hash]transaction
	pool     []dbft.Transaction[hash] // oldest first
}

func (l *ledger) height() uint32 { return uint32(len(l.chain)) }

// tip returns the last block, which at first is a genesis block of zeros.
func (l *ledger) tip() *block {
	if len(l.chain) == 0 {
		return new(block)
	}
	return l.chain[len(l.chain)-1]
}

func (l *ledger) executed(t dbft.Transaction[hash]) bool {
	request := t.(transaction)
	return request.Seq <= l.receipts[request.Client].seq
}

// admit pools a transaction, and reports whether it is new.
func (l *ledger) admit(t transaction) bool {
	if _, ok := l.known[t.Hash()]; ok {
		return false
	}
	l.known[t.Hash()] = t
	if !l.executed(t) {
		l.pool = append(l.pool, t)
	}
	return true
}

func (l *ledger) find(h hash) dbft.Transaction[hash] {
	if t, ok := l.known[h]; ok {
		return t
	}
	return nil
}

// extend adds the next block and executes it.
func (l *ledger) extend(b *block) {
	l.chain = append(l.chain, b)
	height := uint64(b.height)
	l.env.Committed(height, uint64(b.Hash()))
	for _, t := range b.transactions {
		if !l.executed(t) {
			l.execute(height, t.(transaction))
		}
	}
	l.env.State(height, l.machine.Digest())
	l.pool = slices.DeleteFunc(l.pool, l.executed)
}

func (l *ledger) execute(height uint64, t transaction) {
	result := l.machine.Apply(t.Command)
	r := receipt{seq: t.Seq, result: string(result)}
	l.receipts[t.Client] = r
	l.env.Applied(height, t.Client, t.Seq)
	l.env.Send(t.Client, r)
}
