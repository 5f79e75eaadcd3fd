package dbft

import (
	"errors"
	"slices"
	"time"

	"github.com/nspcc-dev/dbft"
	"github.com/nspcc-dev/dbft/timer"
)

// configure gives the library its callbacks.
func (n *node) configure(c *dbft.Config[hash]) {
	own := keyOf(n.env.ID())
	validators := make([]dbft.PublicKey, n.Nodes)
	for i := range validators {
		validators[i] = key(i)
	}
	c.GetValidators = func(...dbft.Transaction[hash]) []dbft.PublicKey { return validators }
	c.GetKeyPair = func([]dbft.PublicKey) (int, dbft.PrivateKey, dbft.PublicKey) { return int(own), own, own }

	c.Timer = timer.New()
	c.TimePerBlock = func() time.Duration { return n.blockTime }
	if n.idleBlocks > 1 {
		c.MaxTimePerBlock = func() time.Duration { return time.Duration(n.idleBlocks) * n.blockTime }
		c.SubscribeForTxs = func() {} // The library hears of every new transaction anyway.
	}

	c.CurrentHeight = n.height
	c.CurrentBlockHash = func() hash { return n.tip().Hash() }
	c.GetTx = n.find
	c.GetVerified = func() []dbft.Transaction[hash] { return n.pool[:min(len(n.pool), n.blockSize)] }
	c.RequestTx = func(missing ...hash) {
		n.env.Mark(markMissing, uint64(len(missing)))
		n.broadcast(getTransactions(slices.Clone(missing)))
	}
	c.VerifyPrepareRequest = n.verifyProposal
	c.ProcessBlock = n.accept
	c.Broadcast = n.announce
	n.setConstructors(c, own)
}

// setConstructors tells the library how to make this package's blocks and payloads.
func (n *node) setConstructors(c *dbft.Config[hash], own key) {
	c.NewBlockFromContext = func(*dbft.Context[hash]) dbft.Block[hash] { return n.proposal() }
	c.NewConsensusPayload = func(x *dbft.Context[hash], kind dbft.MessageType, content any) consensusPayload {
		p := payload{kind: kind, height: x.BlockIndex, view: x.ViewNumber, validator: uint16(own), body: content.(body)}
		return p.signed(own)
	}
	c.NewPrepareRequest = func(timestamp, nonce uint64, transactions []hash) dbft.PrepareRequest[hash] {
		return prepareRequest{previous: n.library.PrevHash, timestamp: timestamp, nonce: nonce, transactions: transactions}
	}
	c.NewPrepareResponse = func(request hash) dbft.PrepareResponse[hash] { return prepareResponse{request} }
	c.NewCommit = func(signature []byte) dbft.Commit { return commit(signature) }
	c.NewChangeView = func(view byte, reason dbft.ChangeViewReason, _ uint64) dbft.ChangeView {
		return changeView{view, reason}
	}
	c.NewRecoveryRequest = func(timestamp uint64) dbft.RecoveryRequest { return recoveryRequest(timestamp) }
	c.NewRecoveryMessage = func() dbft.RecoveryMessage[hash] { return new(recovery) }
}

var errProposal = errors.New("the proposal does not extend the chain")

func (n *node) verifyProposal(p consensusPayload) error {
	proposal := p.Payload().(prepareRequest)
	tip := n.tip()
	followsTip := proposal.previous == tip.Hash() && proposal.timestamp > tip.header.timestamp
	if !followsTip || len(proposal.transactions) > n.blockSize {
		return errProposal
	}
	return nil
}

// accept stores a block that the library has decided, with the commits that decided it.
func (n *node) accept(decided dbft.Block[hash]) error {
	b := *decided.(*block)
	b.witness = map[key]commit{}
	for i, p := range n.library.CommitPayloads {
		if p != nil && p.ViewNumber() == n.library.ViewNumber {
			b.witness[key(i)] = p.GetCommit().Signature()
		}
	}
	n.store(&b)
	return nil
}

// announce broadcasts a payload of the library's, and marks the step that it takes.
func (n *node) announce(p consensusPayload) {
	n.reportEpoch()
	switch p.Type() {
	case dbft.PrepareRequestType:
		n.env.Mark(markPropose, uint64(n.proposal().Hash()), n.epoch)
	case dbft.PrepareResponseType:
		n.env.Mark(markPrepare, uint64(n.proposal().Hash()), n.epoch)
	case dbft.CommitType:
		n.env.Mark(markCommit, uint64(n.proposal().Hash()), n.epoch)
	case dbft.ChangeViewType:
		n.env.Mark(markChangeView, n.epoch)
	case dbft.RecoveryRequestType:
		n.env.Mark(markRecover, n.epoch)
	default:
	}
	n.broadcast(p)
}

// proposal returns the block that the library is working on, without its transactions.
func (n *node) proposal() *block {
	x := &n.library.Context
	header := prepareRequest{previous: x.PrevHash, timestamp: x.Timestamp, nonce: x.Nonce, transactions: x.TransactionHashes}
	return &block{height: x.BlockIndex, header: header}
}
