package pbft

import (
	"encoding/hex"
	"fmt"
)

type (
	// ID names a replica or a client.
	ID uint16
	// View numbers the periods in which one replica is primary, from 0.
	View uint64
	// Seq is a position in the order of batches, from 1.
	Seq uint64
	// Timestamp counts the requests of one client, from 1.
	Timestamp uint64
)

// Digest is the hash of a request, a batch or a state. The zero Digest stands for the null request.
type Digest [32]byte

// equal is ==, in halves that the compiler compares without a call.
func (d *Digest) equal(other *Digest) bool {
	return [16]byte(d[:16]) == [16]byte(other[:16]) && [16]byte(d[16:]) == [16]byte(other[16:])
}

// MarshalText returns the digest in hexadecimal.
func (d Digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (d *Digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return fmt.Errorf("pbft: a digest has %d hexadecimal digits, not %d", hex.EncodedLen(len(d)), len(text))
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// Type says what a [Message] is, and so which of its fields count.
type Type uint8

// The message types. The last four are not signed: the votes attached to them are their proof.
const (
	// Request asks to order and apply the command in Payload, at the client's Timestamp.
	Request Type = iota + 1
	// Reply gives Client the result, in Payload, of its request at Timestamp.
	Reply
	// Read asks to answer the query in Payload at once, without ordering it.
	Read
	// ReadReply gives Client the result, in Payload, of its read at Timestamp on the state at Seq.
	ReadReply
	// PrePrepare proposes the attached requests for Seq in View. With none it is the null request.
	PrePrepare
	// Prepare is a backup's vote that it accepted Digest for Seq in View.
	Prepare
	// Commit is a vote that Digest has prepared for Seq in View.
	Commit
	// Checkpoint is a vote that the state at Seq has Digest.
	Checkpoint
	// ViewChange asks for View. Attached are a CheckpointProof and, in order, a PrepareProof for each later sequence that prepared.
	ViewChange
	// NewView starts View. Attached are a quorum of ViewChanges and then the PrePrepares that follow from them.
	NewView
	// Status says that the sender last entered View, has executed up to Seq and has a stable checkpoint at Stable.
	Status
	// PrepareProof attaches a PrePrepare and the Prepares that complete a quorum with it.
	PrepareProof
	// CommitProof attaches a PrePrepare and a quorum of Commits.
	CommitProof
	// CheckpointProof attaches a quorum of Checkpoints, or nothing at sequence 0.
	CheckpointProof
	// State is a CheckpointProof with the state itself in Payload.
	State
)

// shapes lists what a message of each type may carry. No type can contain itself, which bounds nesting.
var shapes = [...]struct {
	name     string
	payload  bool
	attached uint32 // a bit for each type
}{
	Request:         {name: "Request", payload: true},
	Reply:           {name: "Reply", payload: true},
	Read:            {name: "Read", payload: true},
	ReadReply:       {name: "ReadReply", payload: true},
	PrePrepare:      {name: "PrePrepare", attached: 1 << Request},
	Prepare:         {name: "Prepare"},
	Commit:          {name: "Commit"},
	Checkpoint:      {name: "Checkpoint"},
	ViewChange:      {name: "ViewChange", attached: 1<<CheckpointProof | 1<<PrepareProof},
	NewView:         {name: "NewView", attached: 1<<ViewChange | 1<<PrePrepare},
	Status:          {name: "Status"},
	PrepareProof:    {name: "PrepareProof", attached: 1<<PrePrepare | 1<<Prepare},
	CommitProof:     {name: "CommitProof", attached: 1<<PrePrepare | 1<<Commit},
	CheckpointProof: {name: "CheckpointProof", attached: 1 << Checkpoint},
	State:           {name: "State", payload: true, attached: 1 << Checkpoint},
}

func (t Type) known() bool { return t >= Request && t <= State }

func (t Type) mayAttach(inner Type) bool { return shapes[t].attached&(1<<inner) != 0 }

// Signed reports whether messages of this type bear their sender's signature.
func (t Type) Signed() bool { return t < PrepareProof }

func (t Type) String() string {
	if !t.known() {
		return fmt.Sprintf("Type(%d)", uint8(t))
	}
	return shapes[t].name
}

// MarshalText returns the type's name.
func (t Type) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a type's name.
func (t *Type) UnmarshalText(text []byte) error {
	for candidate := Request; candidate <= State; candidate++ {
		if shapes[candidate].name == string(text) {
			*t = candidate
			return nil
		}
	}
	return fmt.Errorf("pbft: unknown message type %.40q", text)
}

// Header is the part of a message that its sender signs. Digest binds the rest: see [ContentDigest].
type Header struct {
	Type      Type      `json:"type"`
	From      ID        `json:"from"`
	Client    ID        `json:"client,omitzero"`
	View      View      `json:"view,omitzero"`
	Seq       Seq       `json:"seq,omitzero"`
	Stable    Seq       `json:"stable,omitzero"`
	Timestamp Timestamp `json:"timestamp,omitzero"`
	Digest    Digest    `json:"digest,omitzero"`
}

// Message is what replicas and clients exchange, and what a replica stores. Once sent, stored or passed to Step
// it must not change: broadcasts, proofs and logs all share it.
type Message struct {
	Header
	Signature []byte     `json:"signature,omitempty"`
	Payload   []byte     `json:"payload,omitempty"`
	Attached  []*Message `json:"attached,omitempty"`
}

// wellFormed reports whether m and everything in it carry only what their types allow. Nothing else checks
// such fields, so a faulty replica could fill them to make the messages that quote it too large to send.
func (m *Message) wellFormed() bool {
	return m != nil && m.Type.known() && m.fitsShape() && (len(m.Attached) == 0 || m.attachmentsWellFormed())
}

// fitsShape reports whether m, whose type is known, has no payload or signature that the type does not allow.
func (m *Message) fitsShape() bool {
	return (len(m.Payload) == 0 || shapes[m.Type].payload) && (len(m.Signature) == 0 || m.Type.Signed())
}

func (m *Message) attachmentsWellFormed() bool {
	for _, inner := range m.Attached {
		if inner == nil || !m.Type.mayAttach(inner.Type) || !inner.fitsShape() {
			return false
		}
		if len(inner.Attached) > 0 && !inner.attachmentsWellFormed() {
			return false
		}
	}
	return true
}

// String describes the message in one line, for logs and traces.
func (m *Message) String() string {
	switch m.Type {
	case Request, Read:
		return fmt.Sprintf("%v client=%d timestamp=%d %.60q", m.Type, m.From, m.Timestamp, m.Payload)
	case Reply, ReadReply:
		return fmt.Sprintf("%v view=%d timestamp=%d %.60q", m.Type, m.View, m.Timestamp, m.Payload)
	case PrePrepare:
		return fmt.Sprintf("%v view=%d seq=%d digest=%x requests=%d", m.Type, m.View, m.Seq, m.Digest[:3], len(m.Attached))
	case Checkpoint, CheckpointProof, State:
		return fmt.Sprintf("%v seq=%d digest=%x", m.Type, m.Seq, m.Digest[:3])
	case ViewChange:
		return fmt.Sprintf("%v view=%d stable=%d prepared=%d", m.Type, m.View, m.Stable, max(len(m.Attached)-1, 0))
	case NewView:
		viewChanges, prePrepares := splitNewView(m)
		return fmt.Sprintf("%v view=%d view-changes=%d pre-prepares=%d", m.Type, m.View, len(viewChanges), len(prePrepares))
	case Status:
		return fmt.Sprintf("%v view=%d executed=%d stable=%d", m.Type, m.View, m.Seq, m.Stable)
	default:
		return fmt.Sprintf("%v view=%d seq=%d digest=%x", m.Type, m.View, m.Seq, m.Digest[:3])
	}
}
