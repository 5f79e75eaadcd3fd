package dbft

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/nspcc-dev/dbft"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

type hash uint64

func (h hash) String() string { return checkers.ShortDigest(uint64(h)) }

func hashOf[T ~uint64 | byte](parts ...T) hash {
	sum := uint64(len(parts))
	for _, part := range parts {
		sum = sim.Mix(sum, uint64(part))
	}
	return hash(sum)
}

// A key is a validator's index, and stands in for its key pair. Nothing forges a signature,
// since a node signs only with its own key and a lie only with a faulty node's.
type key uint16

func keyOf(id sim.ID) key          { return key(id - 1) }
func (k key) owner() sim.ID        { return sim.ID(k) + 1 }
func (k key) sign(h hash) uint64   { return uint64(hashOf(uint64(k), uint64(h))) }
func (k key) commit(h hash) commit { return binary.BigEndian.AppendUint64(nil, k.sign(h)) }

// A transaction is a client's request.
type transaction struct{ *workload.Request }

func (t transaction) Hash() hash { return hash(sim.Hash(t.Entry)) }

type block struct {
	height       uint32
	header       prepareRequest
	transactions []dbft.Transaction[hash]
	signature    commit
	witness      map[key]commit // the commits with which it was accepted
}

func (b *block) Hash() hash                                  { return hashOf(uint64(b.height), uint64(b.header.digest())) }
func (b *block) PrevHash() hash                              { return b.header.previous }
func (b *block) MerkleRoot() hash                            { return hashOf(b.header.transactions...) }
func (b *block) Index() uint32                               { return b.height }
func (b *block) Signature() []byte                           { return b.signature }
func (b *block) Transactions() []dbft.Transaction[hash]      { return b.transactions }
func (b *block) SetTransactions(ts []dbft.Transaction[hash]) { b.transactions = ts }
func (b *block) String() string                              { return fmt.Sprintf("%d:%s", b.height, b.Hash()) }

func (b *block) Sign(private dbft.PrivateKey) error {
	b.signature = private.(key).commit(b.Hash())
	return nil
}

var errSignature = errors.New("not this validator's signature of this block")

func (b *block) Verify(public dbft.PublicKey, signature []byte) error {
	if !slices.Equal(public.(key).commit(b.Hash()), signature) {
		return errSignature
	}
	return nil
}

// witnessed reports whether a block from a peer is whole and signed by a quorum.
func (b *block) witnessed(validators int) bool {
	signers := 0
	for signer := range key(validators) {
		if b.Verify(signer, b.witness[signer]) == nil {
			signers++
		}
	}
	hasHash := func(t dbft.Transaction[hash], h hash) bool { return t.Hash() == h }
	whole := slices.EqualFunc(b.transactions, b.header.transactions, hasHash)
	return whole && signers >= quorum(validators)
}
