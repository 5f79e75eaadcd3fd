package pbft

import (
	"crypto/ed25519"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"github.com/quorumsim/quorumsim/protocols/pbft"
	"github.com/quorumsim/quorumsim/sim"
)

// A keyring is the digests and signatures of a run.
type keyring interface {
	pbft.Hasher
	// of returns the authenticator that signs as one member.
	of(id pbft.ID) pbft.Authenticator
}

// cheapKeys stands in for cryptography with 64-bit hashes. That is as good as the real thing against the lies
// of a simulation, which search for no collisions and can sign only through a faulty node's authenticator.
type cheapKeys struct{}

func (*cheapKeys) Sum(data []byte) (d pbft.Digest) {
	binary.LittleEndian.PutUint64(d[:], xxhash.Sum64(data))
	return d
}

func (*cheapKeys) of(id pbft.ID) pbft.Authenticator { return &cheapSigner{id: id} }

const (
	tagSize           = 8
	tagsPerAllocation = 32
)

type cheapSigner struct {
	id    pbft.ID
	spare []byte // for the next signatures
}

func (s *cheapSigner) Sign(h *pbft.Header) []byte {
	if len(s.spare) == 0 {
		s.spare = make([]byte, tagsPerAllocation*tagSize)
	}
	signature := s.spare[:tagSize:tagSize]
	s.spare = s.spare[tagSize:]
	binary.LittleEndian.PutUint64(signature, tag(s.id, h))
	return signature
}

func (*cheapSigner) Verify(h *pbft.Header, signature []byte) bool {
	return len(signature) == tagSize && binary.LittleEndian.Uint64(signature) == tag(h.From, h)
}

// tag is the stand-in for a signature: a sum of the header's 64-bit words, each times an odd constant of its own.
// Changing any one word changes it, and unlike a chained hash its multiplications run in parallel.
func tag(signer pbft.ID, h *pbft.Header) uint64 {
	names := uint64(signer)<<48 | uint64(h.From)<<32 | uint64(h.Client)<<16 | uint64(h.Type)
	sum := names * 0x9e3779b97f4a7c15
	sum += uint64(h.View) * 0xbf58476d1ce4e5b9
	sum += uint64(h.Seq) * 0x94d049bb133111eb
	sum += uint64(h.Stable) * 0xd6e8feb86659fd93
	sum += uint64(h.Timestamp) * 0xca5a826395121157
	sum += binary.LittleEndian.Uint64(h.Digest[0:]) * 0xff51afd7ed558ccd
	sum += binary.LittleEndian.Uint64(h.Digest[8:]) * 0xc4ceb9fe1a85ec53
	sum += binary.LittleEndian.Uint64(h.Digest[16:]) * 0x87c37b91114253d5
	sum += binary.LittleEndian.Uint64(h.Digest[24:]) * 0x4cf5ad432745937f
	return sum
}

// short returns the part of a digest that the checkers compare.
func short(d *pbft.Digest) uint64 { return binary.LittleEndian.Uint64(d[:]) }

// realKeys is SHA-256 and Ed25519, with keys derived from the members' IDs so that runs repeat.
type realKeys struct {
	pbft.SHA256
	public map[pbft.ID]ed25519.PublicKey
}

func newRealKeys(nodes, clients int) realKeys {
	k := realKeys{public: map[pbft.ID]ed25519.PublicKey{}}
	add := func(id sim.ID) {
		member := identity(id)
		k.public[member] = k.private(member).Public().(ed25519.PublicKey)
	}
	for id := range sim.FirstNodes(nodes).All() {
		add(id)
	}
	for i := range clients {
		add(sim.ClientID(i + 1))
	}
	return k
}

func (k realKeys) private(id pbft.ID) ed25519.PrivateKey {
	seed := k.Sum([]byte(address(id).String()))
	return ed25519.NewKeyFromSeed(seed[:])
}

func (k realKeys) of(id pbft.ID) pbft.Authenticator {
	auth, err := pbft.NewEd25519(k.private(id), k.public)
	if err != nil {
		panic(err) // The keys were made here.
	}
	return auth
}
