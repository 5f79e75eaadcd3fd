package story

// This file words a message as it arrives: as a fact of its own, or as the trigger of another fact,
// "on VoteReply from n3: term 1, granted; the same had come from n2".

import (
	"fmt"
	"strings"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
)

const (
	// lateShare makes a message's sending time worth a mention if it took more than a quarter of the time-out.
	lateShare = 4
	// nearbyEvents bounds a search for an event that, if it exists at all, is close by.
	nearbyEvents = 500
)

func (f *focus) shortlyBefore(e *event) recording.Events {
	earlier := f.Before(e)
	return earlier[max(len(earlier)-nearbyEvents, 0):]
}

func (f *focus) arrivalFact(received *event, w weight, t topic) *fact {
	one := newFact(received, "receives "+f.arrivalWords(received), w, t)
	one.bareWords = f.Wording.Event(&received.Event)
	one.covers = []int{received.Cause}
	return one
}

// addTrigger gives a fact a detail: the message that the node was handling when it made an event, if it was one.
// That message has often completed a quorum, so the detail also says who had sent the same.
func (f *focus) addTrigger(one *fact, e *event) {
	received := f.TriggerReceived(e)
	if received == nil || f.Target.Processes {
		return
	}
	others := wording.List(f.earlierSenders(received))
	one.detail = "on " + f.arrivalWords(received) + wording.Prefixed("; the same had come from ", others)
	one.covers = append(one.covers, received.Cause)
}

func (f *focus) arrivalWords(received *event) string {
	remarks := strings.Join(f.deliveryRemarks(received), ", ")
	return received.Type + " from " + received.Peer + wording.Enclosed(" (", remarks, ")") + wording.Prefixed(": ", received.Text)
}

// deliveryRemarks says what was unusual about a message's way.
func (f *focus) deliveryRemarks(received *event) []string {
	sent := f.Cause(received)
	if sent == nil {
		return nil
	}
	remarks := wording.Fates(sent.Fate &^ trace.Delayed)
	if sent.Fate&trace.Delayed != 0 || received.At-sent.At > f.Result.Timeout/lateShare {
		remarks = append(remarks, "sent at "+f.clock(sent.At))
	}
	// The order of messages matters to a node that builds a log from them.
	if f.isOvertaken(received) && f.StateBefore(received).Log().Value != "" {
		remarks = append(remarks, "overtaken")
	}
	return remarks
}

// isOvertaken reports whether the previous message of the same type on the same link was sent later than this one.
func (f *focus) isOvertaken(received *event) bool {
	previous := f.shortlyBefore(received).Latest(func(e *event) bool {
		return isLikeArrival(e, received) && e.Peer == received.Peer
	})
	return previous != nil && previous.Cause > received.Cause
}

// isLikeArrival reports whether an event brings the same node a message of the same type.
func isLikeArrival(e, received *event) bool {
	return e.Kind == trace.ReceivedEvent && e.Node == received.Node && e.Type == received.Type
}

// earlierSenders names those from whom a node has had the same message since it last started.
func (f *focus) earlierSenders(received *event) (senders []string) {
	earlier := f.Before(received)
	allRecorded := !f.LacksBeginning()
	if crash := earlier.LatestCrash(received.Node); crash != nil {
		earlier = earlier[len(f.Before(crash)):]
		allRecorded = crash.Step >= f.FirstStep
	}
	copies := map[string]int{}
	for e := range earlier.All {
		if !isLikeArrival(e, received) || e.Text != received.Text {
			continue
		}
		if copies[e.Peer] == 0 {
			senders = append(senders, e.Peer)
		}
		copies[e.Peer]++
	}
	for i, name := range senders {
		switch {
		case copies[name] == 1:
		case allRecorded:
			senders[i] += fmt.Sprintf(" (%d times)", copies[name])
		default:
			senders[i] += fmt.Sprintf(" (at least %d times)", copies[name])
		}
	}
	return senders
}
