package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// addCarrier adds to a fact the message on which an event happened, if it did, and who else had said the same.
func (f *focus) addCarrier(one *fact, e *trace.Event) {
	received := f.input(e)
	if received == nil {
		return
	}
	one.details = []string{"on " + f.arrival(received) + prefixed("; the same had come from ", enumerate(f.earlierSenders(received)))}
	one.accounts = append(one.accounts, received.Cause)
}

// earlierSenders names those from whom a node has had the same message since it started.
func (f *focus) earlierSenders(received *trace.Event) (senders []string) {
	earlier, whole := f.before(received), f.FirstStep <= 1
	if crash := lastCrash(earlier, received.Node); crash != nil {
		earlier, whole = earlier[len(f.before(crash)):], crash.Step >= f.FirstStep
	}
	copies := map[string]int{}
	for i := range earlier {
		p := &earlier[i]
		if p.Kind != trace.ReceivedEvent || p.Node != received.Node || p.Type != received.Type || p.Text != received.Text {
			continue
		}
		copies[p.Peer]++
		if copies[p.Peer] == 1 {
			senders = append(senders, p.Peer)
		}
	}
	for i, name := range senders {
		switch {
		case copies[name] == 1:
		case whole:
			senders[i] += fmt.Sprintf(" (%d times)", copies[name])
		default:
			senders[i] += fmt.Sprintf(" (at least %d times)", copies[name])
		}
	}
	return senders
}

// arrival words a message that has arrived.
func (f *focus) arrival(received *trace.Event) string {
	words := received.Type + " from " + received.Peer
	if sent := f.cause(received); sent != nil {
		remarks := fates(sent.Fate &^ trace.Delayed)
		if received.At-sent.At > f.Result.Timeout/4 || sent.Fate&trace.Delayed != 0 {
			remarks = append(remarks, "sent at "+f.clock(sent.At))
		}
		if f.isOvertaken(received) && logOf(f.stateBefore(received)) != "" { // It matters to a log.
			remarks = append(remarks, "overtaken")
		}
		words += enclosed(" (", strings.Join(remarks, ", "), ")")
	}
	return words + prefixed(": ", received.Text)
}

// isOvertaken reports whether the message of the same type before this one on its link was sent later.
func (f *focus) isOvertaken(received *trace.Event) bool {
	earlier := f.before(received)
	p := latest(earlier[max(len(earlier)-nearby, 0):], func(p *trace.Event) bool {
		return p.Kind == trace.ReceivedEvent && p.Node == received.Node && p.Peer == received.Peer && p.Type == received.Type
	})
	return p != nil && p.Cause > received.Cause
}

// nearby is how many events are searched for one that, if it exists, is close.
const nearby = 500

// wholeLog returns the log in a state, if it has one.
func wholeLog(state []sim.Field) string {
	for _, field := range state {
		if field.Name == "log" {
			return field.Value
		}
	}
	return ""
}

// logOf returns the end of the log in a state, if it has one.
func logOf(state []sim.Field) string { return tail(wholeLog(state)) }

// tail cuts the beginning off a long list.
func tail(list string) string {
	const most = 56
	letters := []rune(list)
	if len(letters) <= most {
		return list
	}
	end := string(letters[len(letters)-most:])
	if _, items, ok := strings.Cut(end, ", "); ok {
		return "…, " + items
	}
	return "…" + end
}

// log quotes a node's log as it is after an event, if the node describes one.
func (f *focus) log(e *trace.Event) string { return enclosed(" [log ", logOf(f.stateAfter(e)), "]") }

// logChange is like log, but also quotes what the log was, if the handler changes it.
func (f *focus) logChange(e *trace.Event) string {
	was, is := logOf(f.stateBefore(e)), logOf(f.stateAfter(e))
	if is == "" || strings.HasPrefix(is, was) {
		return enclosed(" [log ", is, "]")
	}
	return " [log " + was + " → " + is + "]"
}

// evidenceFacts tells of ordinary messages that carry the damage in a disagreement: the first to name
// each digest, and those from which the leader of the last culprit's epoch learned what to carry over.
func (f *focus) evidenceFacts() (facts []*fact) {
	if f.violation.Check != checkers.Agreement || len(f.culprits) == 0 {
		return nil
	}
	for _, culprit := range f.culprits {
		digest := checkers.ShortDigest(culprit.Observation.Args[1])
		sent := earliest(f.events, func(e *trace.Event) bool {
			return e.Kind == trace.SentEvent && strings.Contains(e.Text, digest) && e.Fate&(trace.Cut|trace.Dropped) == 0
		})
		// A message that goes on after the digest says what that stands for.
		if sent != nil && sent.Fate&trace.Altered == 0 && !strings.HasSuffix(sent.Text, digest) {
			facts = append(facts, f.broadcast(sent))
		}
	}
	last := f.culprits[len(f.culprits)-1]
	leads := latest(f.before(last), func(e *trace.Event) bool { return observes(e, trace.Leads) && f.epochs[e.Observation.Args[0]] })
	if leads == nil || f.origin(leads) == nil {
		return facts
	}
	const bare = 24 // Up to this length, a message says little more than its epoch.
	heard, backing := map[string]bool{}, f.origin(leads).Type
	since := 0 // What was sent before an earlier epoch began was about that one.
	earlier := latest(f.before(leads), func(e *trace.Event) bool {
		return observes(e, trace.Leads) && e.Observation.Args[0] < leads.Observation.Args[0]
	})
	if earlier != nil {
		since = earlier.ID
	}
	for i := len(f.before(leads)) - 1; i >= 0 && f.Events[i].ID > since; i-- {
		e := &f.Events[i]
		if e.Kind != trace.ReceivedEvent || e.Cause < since || e.Node != leads.Node || e.Type != backing || heard[e.Peer] {
			continue
		}
		heard[e.Peer] = true
		sent := f.cause(e)
		if sent != nil && len(sent.Text) > bare && sent.Fate&trace.Altered == 0 {
			facts = append(facts, newFact(sent, "sends "+sent.Type+" to "+sent.Peer+": "+sent.Text, central+5, "evidence"))
		}
	}
	return facts
}

// broadcast tells of a message, with all whom its handler sends the same and the network lets it reach.
func (f *focus) broadcast(sent *trace.Event) *fact {
	audience := []string{sent.Peer}
	for _, e := range f.after(sent) {
		if e.Step != sent.Step {
			break
		}
		same := e.Kind == trace.SentEvent && e.Node == sent.Node && e.Type == sent.Type && e.Text == sent.Text
		if same && e.Fate&(trace.Cut|trace.Dropped) == 0 && !slices.Contains(audience, e.Peer) {
			audience = append(audience, e.Peer)
		}
	}
	return newFact(sent, "sends "+sent.Type+" to "+strings.Join(audience, ", ")+": "+sent.Text, central+5, "")
}

// plainFacts makes up for a lack of observations: it tells what the last handler logged, and the messages that led to it.
func (f *focus) plainFacts() (facts []*fact) {
	unmarked := len(f.marks) == 0
	for i := range f.events {
		e := &f.events[i]
		if e.Kind == trace.LogEvent && e.Cause == f.handler && f.handler != 0 && (unmarked || isInput(f.culprits[0])) {
			facts = append(facts, newFact(e, "logs: "+e.Text, background, "logs"))
		} else if unmarked && e.Kind == trace.ReceivedEvent && f.chain[e.ID] > 0 {
			facts = append(facts, f.receipt(e, related-f.chain[e.ID], ""))
		}
	}
	return facts
}
