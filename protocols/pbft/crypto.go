package pbft

import (
	"crypto/ed25519"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// Hasher computes collision-resistant digests. It must not keep data.
type Hasher interface {
	Sum(data []byte) Digest
}

// Authenticator signs in the name of one replica or client, and verifies the signatures of all.
// Signatures are shown to third parties as proof, so all members must agree on whether one is valid.
type Authenticator interface {
	// Sign returns a signature over every field of h.
	Sign(h *Header) []byte
	// Verify reports whether h.From is a member of the cluster and signed h.
	Verify(h *Header, signature []byte) bool
}

// SHA256 is the [Hasher] for real use.
type SHA256 struct{}

// Sum returns the SHA-256 hash of data.
func (SHA256) Sum(data []byte) Digest { return sha256.Sum256(data) }

// Ed25519 is the [Authenticator] for real use. Give each cluster its own keys: a signature does not name its cluster.
type Ed25519 struct {
	private ed25519.PrivateKey
	public  map[ID]ed25519.PublicKey
}

// NewEd25519 returns an authenticator that signs with private. Public holds the keys of all replicas and clients.
func NewEd25519(private ed25519.PrivateKey, public map[ID]ed25519.PublicKey) (*Ed25519, error) {
	if len(private) != ed25519.PrivateKeySize {
		return nil, fmt.Errorf("pbft: the private key has %d bytes, not %d", len(private), ed25519.PrivateKeySize)
	}
	for _, id := range slices.Sorted(maps.Keys(public)) {
		if key := public[id]; len(key) != ed25519.PublicKeySize {
			return nil, fmt.Errorf("pbft: public key %d has %d bytes, not %d", id, len(key), ed25519.PublicKeySize)
		}
	}
	return &Ed25519{private: private, public: public}, nil
}

// Sign implements [Authenticator].
func (e *Ed25519) Sign(h *Header) []byte { return ed25519.Sign(e.private, signedBytes(h)) }

// Verify implements [Authenticator].
func (e *Ed25519) Verify(h *Header, signature []byte) bool {
	key, member := e.public[h.From]
	return member && ed25519.Verify(key, signedBytes(h), signature)
}

func signedBytes(h *Header) []byte {
	const domain = "pbft header\x00"
	b := make([]byte, 0, len(domain)+headerSize)
	b = append(b, domain...)
	return h.appendTo(b)
}

// ContentDigest returns the Digest by which a header binds the rest of its message: the hash of the payload if
// the type has one, and otherwise of the attached headers. Votes and the three proof types bind nothing;
// their Digest names what they are about.
func ContentDigest(hasher Hasher, m *Message) Digest {
	return (&notary{hasher: hasher}).contentDigest(m)
}

// notary makes and checks the digests and signatures of one replica or client.
type notary struct {
	id      ID
	hasher  Hasher
	auth    Authenticator
	scratch []byte
}

func (n *notary) contentDigest(m *Message) Digest {
	if m.Type.known() && shapes[m.Type].payload {
		return n.hasher.Sum(m.Payload)
	}
	if len(m.Attached) == 0 {
		return Digest{}
	}
	n.scratch = slices.Grow(n.scratch[:0], len(m.Attached)*headerSize)
	for _, inner := range m.Attached {
		n.scratch = inner.appendTo(n.scratch)
	}
	return n.hasher.Sum(n.scratch)
}

// sign makes this member the sender of m, and signs its header.
func (n *notary) sign(m *Message) *Message {
	m.From = n.id
	m.Signature = n.auth.Sign(&m.Header)
	return m
}

// seal binds m's content to its header and signs it.
func (n *notary) seal(m *Message) *Message {
	m.Digest = n.contentDigest(m)
	return n.sign(m)
}

// authentic reports whether m's header is signed by the member that it names.
func (n *notary) authentic(m *Message) bool { return n.auth.Verify(&m.Header, m.Signature) }

// bound reports whether m's content is what the digest in its header says.
func (n *notary) bound(m *Message) bool {
	digest := n.contentDigest(m)
	return digest.equal(&m.Digest)
}
