package dbft

import (
	"fmt"
	"strings"

	"github.com/nspcc-dev/dbft"

	"github.com/quorumsim/quorumsim/sim"
)

type consensusPayload = dbft.ConsensusPayload[hash]

// A payload is a signed consensus message. Its body is one of the types below.
type payload struct {
	kind      dbft.MessageType
	height    uint32
	view      byte
	validator uint16
	body      body
	signature uint64
}

type body interface {
	fmt.Stringer
	digest() hash
}

// signed returns a copy of p with the signature of a key.
func (p payload) signed(by key) *payload {
	p.signature = by.sign(p.Hash())
	return &p
}

func (p *payload) authentic() bool { return key(p.validator).sign(p.Hash()) == p.signature }

func (p *payload) Hash() hash {
	return hashOf(uint64(p.kind), uint64(p.height), uint64(p.view), uint64(p.validator), uint64(p.body.digest()))
}

func (p *payload) String() string {
	says := p.body.String()
	if b := p.proposedBlock(); b != nil {
		says = b.Hash().String() + " " + says
	}
	return fmt.Sprintf("by %s, view %d at height %d, %s", key(p.validator).owner(), p.view, p.height, says)
}

// proposedBlock returns the block that a PrepareRequest proposes, without its transactions; nil for any other payload.
func (p *payload) proposedBlock() *block {
	proposal, proposes := p.body.(prepareRequest)
	if !proposes {
		return nil
	}
	return &block{height: p.height, header: proposal}
}

func (p *payload) Type() dbft.MessageType     { return p.kind }
func (p *payload) Height() uint32             { return p.height }
func (p *payload) ViewNumber() byte           { return p.view }
func (p *payload) ValidatorIndex() uint16     { return p.validator }
func (p *payload) SetValidatorIndex(i uint16) { p.validator = i }
func (p *payload) Payload() any               { return p.body }

func (p *payload) GetPrepareRequest() dbft.PrepareRequest[hash] {
	return as[dbft.PrepareRequest[hash]](p)
}
func (p *payload) GetPrepareResponse() dbft.PrepareResponse[hash] {
	return as[dbft.PrepareResponse[hash]](p)
}
func (p *payload) GetPreCommit() dbft.PreCommit             { return as[dbft.PreCommit](p) }
func (p *payload) GetCommit() dbft.Commit                   { return as[dbft.Commit](p) }
func (p *payload) GetChangeView() dbft.ChangeView           { return as[dbft.ChangeView](p) }
func (p *payload) GetRecoveryRequest() dbft.RecoveryRequest { return as[dbft.RecoveryRequest](p) }
func (p *payload) GetRecoveryMessage() dbft.RecoveryMessage[hash] {
	return as[dbft.RecoveryMessage[hash]](p)
}

func as[T any](p *payload) T {
	body, _ := p.body.(T)
	return body
}

type prepareRequest struct {
	previous         hash
	timestamp, nonce uint64
	transactions     []hash
}

func (r prepareRequest) Timestamp() uint64         { return r.timestamp }
func (r prepareRequest) Nonce() uint64             { return r.nonce }
func (r prepareRequest) TransactionHashes() []hash { return r.transactions }
func (r prepareRequest) String() string            { return fmt.Sprint("with ", r.transactions) }

func (r prepareRequest) digest() hash {
	return hashOf(uint64(r.previous), r.timestamp, r.nonce, uint64(hashOf(r.transactions...)))
}

type prepareResponse struct{ request hash }

func (r prepareResponse) PreparationHash() hash { return r.request }
func (r prepareResponse) digest() hash          { return r.request }
func (r prepareResponse) String() string        { return "to request " + r.request.String() }

// A commit is a signature of a block.
type commit []byte

func (c commit) Signature() []byte { return c }
func (c commit) digest() hash      { return hash(sim.Hash(c)) }
func (c commit) String() string    { return "signature " + c.digest().String() }

type changeView struct {
	view   byte
	reason dbft.ChangeViewReason
}

func (c changeView) NewViewNumber() byte           { return c.view }
func (c changeView) Reason() dbft.ChangeViewReason { return c.reason }
func (c changeView) digest() hash                  { return hashOf(c.view, byte(c.reason)) }
func (c changeView) String() string                { return fmt.Sprintf("to view %d for %s", c.view, c.reason) }

type recoveryRequest uint64

func (r recoveryRequest) Timestamp() uint64 { return uint64(r) }
func (r recoveryRequest) digest() hash      { return hash(r) }
func (recoveryRequest) String() string      { return "asking" }

// A recovery carries others' payloads. The library takes them on trust, so only those
// that are authentic, and of the recovery's own height, are handed to it.
type recovery struct{ payloads []*payload }

func (r *recovery) AddPayload(p consensusPayload) { r.payloads = append(r.payloads, p.(*payload)) }

func (r *recovery) only(kind dbft.MessageType, carrier consensusPayload) (found []consensusPayload) {
	for _, p := range r.payloads {
		if p.kind == kind && p.height == carrier.Height() && p.authentic() {
			found = append(found, p)
		}
	}
	return found
}

func (r *recovery) GetPrepareRequest(carrier consensusPayload, _ []dbft.PublicKey, primary uint16) consensusPayload {
	for _, p := range r.only(dbft.PrepareRequestType, carrier) {
		if p.ValidatorIndex() == primary && p.ViewNumber() == carrier.ViewNumber() {
			return p
		}
	}
	return nil
}

func (r *recovery) GetPrepareResponses(carrier consensusPayload, _ []dbft.PublicKey) []consensusPayload {
	return r.only(dbft.PrepareResponseType, carrier)
}

func (r *recovery) GetChangeViews(carrier consensusPayload, _ []dbft.PublicKey) []consensusPayload {
	return r.only(dbft.ChangeViewType, carrier)
}

func (r *recovery) GetPreCommits(carrier consensusPayload, _ []dbft.PublicKey) []consensusPayload {
	return r.only(dbft.PreCommitType, carrier)
}

func (r *recovery) GetCommits(carrier consensusPayload, _ []dbft.PublicKey) []consensusPayload {
	return r.only(dbft.CommitType, carrier)
}

// PreparationHash is for recoveries that abridge their responses, which these do not.
func (*recovery) PreparationHash() *hash { return nil }

func (r *recovery) digest() (sum hash) {
	for _, p := range r.payloads {
		sum = hashOf(uint64(sum), p.signature)
	}
	return sum
}

func (r *recovery) String() string {
	var parts []string
	for _, p := range r.payloads {
		parts = append(parts, fmt.Sprintf("%s of %s in view %d", p.kind, key(p.validator).owner(), p.view))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}
