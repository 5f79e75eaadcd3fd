package pbft

import (
	"github.com/quorumsim/quorumsim/protocols/pbft"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// subject says which facts of an event are its mark's arguments.
type subject uint8

const (
	aboutSlot    subject = iota // sequence, digest, view
	aboutView                   // view
	aboutRequest                // client, timestamp, sequence
)

// marks has the events that the checkers have no word of their own for.
var marks = [...]struct {
	name, text string
	about      subject
}{
	pbft.Accepted:         {"accepted", "accepts sequence {index} as {digest} in view {epoch}", aboutSlot},
	pbft.Prepared:         {"prepared", "has prepared sequence {index} as {digest} in view {epoch}", aboutSlot},
	pbft.Batched:          {"batched", "proposes several requests at sequence {index}", aboutSlot},
	pbft.WindowFull:       {"window full", "holds a request back at its high water mark, {index}", aboutSlot},
	pbft.HeldEarly:        {"early pre-prepare", "keeps a pre-prepare for sequence {index} until its view starts", aboutSlot},
	pbft.Checkpointed:     {"checkpoint", "takes a checkpoint at sequence {index}", aboutSlot},
	pbft.Stabilized:       {"stable checkpoint", "has a stable checkpoint at sequence {index}", aboutSlot},
	pbft.LeftView:         {"view change", "asks for view {epoch}", aboutView},
	pbft.Joined:           {"joined view change", "follows others out of view {epoch}", aboutView},
	pbft.BackedOff:        {"backed off", "gives up waiting for view {epoch} to start", aboutView},
	pbft.CarriedRequest:   {"request carried", "carries sequence {index} as {digest} into view {epoch}", aboutSlot},
	pbft.FilledGap:        {"null request", "fills sequence {index} with a null request", aboutSlot},
	pbft.CaughtUp:         {"commit proof used", "learns from a peer that sequence {index} committed as {digest}", aboutSlot},
	pbft.TransferredState: {"state transfer", "takes a peer's state at sequence {index}", aboutSlot},
	pbft.Recovered:        {"recovered", "recovers from its disk in view {epoch}", aboutView},
	pbft.Retransmitted:    {"retransmitted", "begins to repeat what its peers may lack", aboutView},
	pbft.Rejected:         {"rejected", "rejects an invalid message", aboutView},
	pbft.Forwarded:        {"forwarded", "forwards request {node}#{n} to the primary", aboutRequest},
	pbft.RepeatedReply:    {"cached reply", "answers request {node}#{n} from its reply cache", aboutRequest},
	pbft.SkippedDuplicate: {"duplicate skipped", "skips request {node}#{n}, ordered again at sequence {index}", aboutRequest},
	pbft.AnsweredRead:     {"read answered", "answers read {node}#{n} from its state at sequence {index}", aboutRequest},
	pbft.Retried:          {"client retried", "sends request {node}#{n} again, to all replicas", aboutRequest},
	pbft.ReadFellBack:     {"read fell back", "has read {node}#{n} ordered, for want of matching replies", aboutRequest},
	pbft.ReadFast:         {"fast read", "finishes read {node}#{n} without ordering it", aboutRequest},
}

func declaredMarks() (declared []scenario.Mark) {
	for _, m := range marks {
		if m.name != "" {
			declared = append(declared, scenario.Mark{Name: m.name, Text: m.text})
		}
	}
	return declared
}

func mark(env *sim.Env, e *pbft.Event) {
	m := &marks[e.Kind]
	switch {
	case m.about == aboutView:
		env.Mark(m.name, uint64(e.View))
	case m.about == aboutRequest:
		env.Mark(m.name, uint64(address(e.Message.From)), uint64(e.Message.Timestamp), uint64(e.Seq))
	case e.Message != nil:
		env.Mark(m.name, uint64(e.Seq), short(&e.Message.Digest), uint64(e.View))
	default:
		env.Mark(m.name, uint64(e.Seq))
	}
}
