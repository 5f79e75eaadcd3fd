package story

import (
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/internal/reporting/recording"
)

// This file says why a message was lost, repeated, delayed or altered. One that chance picked out, or a fault that
// names just it, needs a line of its own. One that a lasting fault caught does not: that fault's line explains it.

// An incident is one thing that was done to one message.
type incident struct {
	from, to, messageType string
	nth                   int
	fate                  trace.Fate
}

type incidentSet map[incident]bool

// incidents are those that no lasting fault explains.
type incidents struct{ aimed, byChance incidentSet }

var fateOfAction = map[links.Action]trace.Fate{
	links.Drop:      trace.Dropped,
	links.Duplicate: trace.Duplicated,
	links.Delay:     trace.Delayed,
	links.Hold:      trace.Delayed,
	links.Alter:     trace.Altered,
}

func findIncidents(r *recording.Recording) incidents {
	found := incidents{aimed: incidentSet{}, byChance: incidentSet{}}
	for _, i := range inspect.Incidents(r.Result) {
		key := incident{i.From, i.To, i.Type, i.Nth, fateOfAction[i.Action]}
		switch {
		case r.AimsAtOneMessage(i.Tag):
			found.aimed[key] = true
		case i.Tag == links.ByChance:
			found.byChance[key] = true
		}
	}
	return found
}

// explains reports whether any of a message's fates comes from an incident in the set.
func (set incidentSet) explains(sent *event) bool {
	for _, fate := range [...]trace.Fate{trace.Dropped, trace.Duplicated, trace.Delayed, trace.Altered} {
		if sent.Fate&fate != 0 && set[incident{sent.Node, sent.Peer, sent.Type, sent.Nth, fate}] {
			return true
		}
	}
	return false
}

// disturb reports whether an event sends an honest message that one of the incidents loses, repeats or delays.
func (in incidents) disturb(e *event) bool {
	honest := e.Kind == trace.SentEvent && e.Fate&trace.Altered == 0
	return honest && (in.aimed.explains(e) || in.byChance.explains(e))
}
