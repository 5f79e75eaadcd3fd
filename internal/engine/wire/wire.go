// Package wire is what passes between the built-in client and the nodes: the replies, and the form of a request
// in a log. Package workload writes the replies and reads the entries, and package clients does the reverse.
package wire

import (
	"encoding/binary"
	"fmt"

	"github.com/quorumsim/quorumsim/sim"
)

const (
	requestType  = "Request"
	replyType    = "Reply"
	redirectType = "Redirect"
)

// MessageTypes are the names by which faults aim at these messages.
var MessageTypes = []string{requestType, replyType, redirectType}

// RequestType is embedded in a request, to name its type.
type RequestType struct{}

// PlainType implements the kernel's Plain.
func (RequestType) PlainType() string { return requestType }

// A Kind is what a reply says of a request.
type Kind uint8

// The kinds of reply.
const (
	Answer   Kind = iota // it took effect, with a Result
	Redirect             // ask another node: Leader, unless that is zero
	Failure              // this copy of it did not and will not take effect, for a Reason
	Doubt                // it may take effect or not, for a Reason, and no result will come
)

// A Reply is a node's message to the built-in client.
type Reply struct {
	Kind   Kind
	Leader sim.ID
	Seq    uint64
	Result []byte
	Reason string
}

// PlainType implements the kernel's Plain.
func (r *Reply) PlainType() string {
	if r.Kind == Redirect {
		return redirectType
	}
	return replyType
}

func (r *Reply) String() string {
	switch {
	case r.Kind == Answer:
		return fmt.Sprintf("#%d %q", r.Seq, r.Result)
	case r.Kind == Failure:
		return WithReason(fmt.Sprintf("#%d failed", r.Seq), r.Reason)
	case r.Kind == Doubt:
		return WithReason(fmt.Sprintf("#%d given up", r.Seq), r.Reason)
	case r.Leader != 0:
		return fmt.Sprintf("#%d try %s", r.Seq, r.Leader)
	}
	return fmt.Sprintf("#%d try elsewhere", r.Seq)
}

// WithReason adds to some words why an operation got no result, if that is known.
func WithReason(words, reason string) string {
	if reason == "" {
		return words
	}
	return words + " (" + reason + ")"
}

// An entry begins with its client and the request's number. The service's command follows.
const (
	clientSize = 2
	seqSize    = 4
	// HeaderSize is where the command begins.
	HeaderSize = clientSize + seqSize
)

// AppendHeader appends the beginning of an entry.
func AppendHeader(buffer []byte, client sim.ID, seq uint64) []byte {
	buffer = binary.BigEndian.AppendUint16(buffer, uint16(client))
	return binary.BigEndian.AppendUint32(buffer, uint32(seq))
}

// Header reads the beginning of an entry, which must have [HeaderSize] bytes.
func Header(entry []byte) (client sim.ID, seq uint64) {
	client = sim.ID(binary.BigEndian.Uint16(entry))
	seq = uint64(binary.BigEndian.Uint32(entry[clientSize:]))
	return client, seq
}
