package audit

import (
	"fmt"
	"hash/maphash"
	"strconv"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/dump"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// withFullMessages returns the target with its messages described by all that they hold.
// Its own descriptions may leave out the field that differs.
func withFullMessages(t *scenario.Target) *scenario.Target {
	var buffer []byte
	full := *t
	full.Messages.Describe = func(message any) string {
		if t.Messages.Digest != nil {
			return "with digest " + strconv.FormatUint(t.Messages.Digest(message), 16)
		}
		buffer = dump.Append(buffer[:0], message)
		return string(buffer)
	}
	return &full
}

// A messageWatch compares each message on arrival with what it was when it was sent.
type messageWatch struct {
	inFlight map[int]sentMessage // by the event that sent it
	changed  *checkers.Violation // the first that differed
	sent     uint64              // a hash of all that was sent, in order
}

type sentMessage struct {
	step int
	text string
}

var hashSeed = maphash.MakeSeed()

func (w *messageWatch) see(e *trace.Event) {
	switch e.Kind {
	case trace.SentEvent:
		w.sent = sim.Mix(w.sent, maphash.String(hashSeed, e.Peer))
		w.sent = sim.Mix(w.sent, maphash.String(hashSeed, e.Text))
		if w.inFlight == nil {
			w.inFlight = map[int]sentMessage{}
		}
		w.inFlight[e.ID] = sentMessage{e.Step, e.Text}
	case trace.ReceivedEvent:
		sent, known := w.inFlight[e.Cause]
		if known && sent.text != e.Text && w.changed == nil {
			w.changed = changedMessage(sent, e)
		}
		delete(w.inFlight, e.Cause)
	case trace.MissedEvent:
		delete(w.inFlight, e.Cause)
	}
}

func changedMessage(sent sentMessage, received *trace.Event) *checkers.Violation {
	was, is := aroundDifference(sent.text, received.Text)
	message := fmt.Sprintf("a message changed after it was sent: %s sends %s %s at step %d, and %s receives %s at step %d; "+
		"copy what the sender reuses, or a receiver changes",
		received.Peer, received.Type, was, sent.step, received.Node, is, received.Step)
	return &checkers.Violation{Site: "changed message", Steps: []int{sent.step, received.Step}, Message: message}
}

// aroundDifference shortens two long texts to their beginning and the part around their first difference.
func aroundDifference(a, b string) (string, string) {
	const head, before, after = 50, 30, 70 // bytes
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	shorten := func(s string) string {
		if len(s) > same+after {
			s = s[:same+after] + "…"
		}
		if same > head+before {
			s = s[:head] + "…" + s[same-before:]
		}
		return strings.ToValidUTF8(s, "?")
	}
	return shorten(a), shorten(b)
}
