package pbft

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/protocols/pbft"
	"github.com/quorumsim/quorumsim/sim"
)

// describe words a message with the simulator's names for nodes, requests and digests.
func describe(m *pbft.Message) string {
	switch m.Type {
	case pbft.Request, pbft.Read:
		if bytes.ContainsFunc(m.Payload, unicode.IsControl) { // Only its service can read it; the client's call has it in words.
			return requestName(m)
		}
		return fmt.Sprintf("%s %.60q", requestName(m), m.Payload)
	case pbft.Reply:
		return fmt.Sprintf("#%d %.60q in view %d", m.Timestamp, m.Payload, m.View)
	case pbft.ReadReply:
		return fmt.Sprintf("#%d %.60q at sequence %d", m.Timestamp, m.Payload, m.Seq)
	case pbft.PrePrepare:
		return fmt.Sprintf("view %d, sequence %d, %s: %s", m.View, m.Seq, digestName(m), batchName(m.Attached))
	case pbft.Checkpoint, pbft.CheckpointProof, pbft.State:
		return fmt.Sprintf("sequence %d, %s", m.Seq, digestName(m))
	case pbft.ViewChange:
		prepared := listOf(m, pbft.PrepareProof, preparedName)
		return fmt.Sprintf("view %d, stable %d, prepared [%s]", m.View, m.Stable, prepared)
	case pbft.NewView:
		askers := listOf(m, pbft.ViewChange, senderName)
		proposals := listOf(m, pbft.PrePrepare, proposalName)
		return fmt.Sprintf("view %d, asked for by [%s], proposes [%s]", m.View, askers, proposals)
	case pbft.Status:
		return fmt.Sprintf("view %d, executed %d, stable %d", m.View, m.Seq, m.Stable)
	default:
		return fmt.Sprintf("view %d, sequence %d, %s", m.View, m.Seq, digestName(m))
	}
}

func contents(m *pbft.Message) sim.Contents {
	if m.Type == pbft.PrePrepare {
		return sim.Contents{Entries: []uint64{short(&m.Digest)}}
	}
	return sim.Contents{Handover: m.Type == pbft.ViewChange}
}

// listOf words the attachments of one type.
func listOf(m *pbft.Message, t pbft.Type, word func(*pbft.Message) string) string {
	var words []string
	for _, inner := range m.Attached {
		if inner.Type == t {
			words = append(words, word(inner))
		}
	}
	return strings.Join(words, ", ")
}

func senderName(m *pbft.Message) string { return address(m.From).String() }

func preparedName(m *pbft.Message) string {
	return fmt.Sprintf("%d=%s in view %d", m.Seq, digestName(m), m.View)
}

func proposalName(m *pbft.Message) string { return fmt.Sprintf("%d=%s", m.Seq, batchName(m.Attached)) }

func digestName(m *pbft.Message) string { return checkers.ShortDigest(short(&m.Digest)) }

func requestName(m *pbft.Message) string { return fmt.Sprintf("%s#%d", address(m.From), m.Timestamp) }

// batchName is a type and not a function, so that a lie's description is formatted only in a traced run.
type batchName []*pbft.Message

func (b batchName) String() string {
	if len(b) == 0 {
		return "the null request"
	}
	words := make([]string, len(b))
	for i, request := range b {
		words[i] = requestName(request)
	}
	return strings.Join(words, "+")
}
