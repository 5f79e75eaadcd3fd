package dbft

import (
	"fmt"

	"github.com/nspcc-dev/dbft"

	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/sim/bubble"
	"github.com/quorumsim/quorumsim/workload"
)

// A node is a validator: the library, and the event loop that its README asks for.
type node struct {
	*bubble.Host
	*settings
	ledger
	disk    *sim.Log[*block]
	library *dbft.DBFT[hash]
	inbox   chan delivery
	epoch   uint64 // as last reported
	leads   bool
}

type delivery struct {
	from    sim.ID
	message any
}

func (s *settings) start(env *sim.Env) sim.Node {
	n := &node{
		settings: s,
		disk:     sim.OpenLog[*block](env, "chain"),
		ledger:   ledger{env: env, machine: s.Service.New(), receipts: map[sim.ID]receipt{}, known: map[hash]transaction{}},
	}
	n.Host = bubble.New(env, func(from sim.ID, message any) any {
		n.inbox <- delivery{from, message}
		return nil
	})
	n.Go(n.run)
	return n
}

func (n *node) run() {
	n.inbox = make(chan delivery)
	for _, b := range n.disk.Records() {
		n.extend(b)
	}
	library, err := dbft.New(n.configure)
	if err != nil {
		panic(err)
	}
	n.library = library
	n.library.Start(n.tip().header.timestamp)
	timer := n.library.Timer
	for {
		// A reset may at once decide the next block too, from payloads that came early.
		for n.library.BlockIndex <= n.height() {
			n.library.Reset(n.tip().header.timestamp)
		}
		n.reportEpoch()
		select {
		case <-timer.C():
			n.library.OnTimeout(timer.Height(), timer.View())
		case d := <-n.inbox:
			n.receive(d.from, d.message)
		}
	}
}

func (n *node) reportEpoch() {
	epoch := sim.Epoch(uint64(n.library.BlockIndex), uint64(n.library.ViewNumber))
	if epoch == n.epoch {
		return
	}
	if n.leads {
		n.env.StopsLeading(n.epoch)
	}
	n.epoch = epoch
	n.leads = n.library.IsPrimary()
	n.env.Entered(epoch)
	if n.leads {
		n.env.Leads(epoch)
	}
}

func (n *node) receive(from sim.ID, message any) {
	switch m := message.(type) {
	case *payload:
		n.receivePayload(from, m)
	case *workload.Request:
		if r := n.receipts[m.Client]; r.seq == m.Seq {
			n.Send(m.Client, r)
		}
		n.receiveTransaction(transaction{m})
	case getTransactions:
		n.sendTransactions(from, m)
	case transactions:
		for _, t := range m {
			n.receiveTransaction(t)
		}
	case getBlocks:
		n.sendBlocks(from, m.after)
	case blocks:
		for _, b := range m {
			n.receiveBlock(from, b)
		}
	}
}

func (n *node) receiveBlock(from sim.ID, b *block) {
	followsTip := b.height == n.height()+1 && b.PrevHash() == n.tip().Hash()
	if followsTip && b.witnessed(n.Nodes) {
		n.env.Mark(markFetched, uint64(b.height), uint64(from))
		n.store(b)
	}
}

func (n *node) receivePayload(from sim.ID, p *payload) {
	if !p.authentic() {
		return
	}
	switch {
	case p.height > n.height()+1:
		n.Send(from, getBlocks{n.height()})
	case p.kind == dbft.ChangeViewType, p.kind == dbft.RecoveryRequestType, p.kind == dbft.RecoveryMessageType:
		// Its sender is stuck, perhaps at a height that is decided.
		n.sendBlocks(from, p.height-1)
	}
	n.library.OnReceive(p)
}

func (n *node) receiveTransaction(t transaction) {
	isNew := n.admit(t)
	if isNew {
		n.library.OnTransaction(t)
		n.library.OnNewTransaction()
	}
}

func (n *node) sendTransactions(to sim.ID, wanted []hash) {
	var found transactions
	for _, h := range wanted {
		if t, ok := n.known[h]; ok {
			found = append(found, t)
		}
	}
	if found != nil {
		n.Send(to, found)
	}
}

func (n *node) sendBlocks(to sim.ID, after uint32) {
	if after < n.height() {
		n.Send(to, blocks(n.chain[after:]))
	}
}

func (n *node) broadcast(message any) {
	for id := range sim.FirstNodes(n.Nodes).All() {
		if id != n.env.ID() {
			n.Send(id, message)
		}
	}
}

func (n *node) store(b *block) {
	n.disk.Append(b)
	if err := n.Sync(); err != nil {
		n.env.Halt(err)
	}
	n.extend(b)
}

// Describe implements [sim.Describer].
func (n *node) Describe() []sim.Field {
	senders := func(payloads []consensusPayload) string {
		var set sim.NodeSet
		for i, p := range payloads {
			if p != nil {
				set |= sim.SetOf(key(i).owner())
			}
		}
		return set.String()
	}
	role := "backup"
	if n.leads {
		role = "primary"
	}
	return []sim.Field{
		{Name: "role", Value: role},
		{Name: "view", Value: sim.FormatEpoch(n.epoch)},
		{Name: "prepared", Value: senders(n.library.PreparationPayloads)},
		{Name: "committed", Value: senders(n.library.CommitPayloads)},
		{Name: "changing view", Value: senders(n.library.ChangeViewPayloads)},
		{Name: "pool", Value: fmt.Sprint(len(n.pool))},
	}
}
