package page

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/sim"
)

// A lane is an instance of a node, or a client.
type lane struct {
	Name              string
	Client, Byzantine bool
	Bands             []band
}

// A band is a stretch of a lane: a node's time in one role and epoch, or a client's operation.
type band struct {
	From, To    int // events; To is -1 if it lasts to the end
	Role, Epoch string
	Number      string // of the epoch, for where there is no room for more
	Colour      int    // counts the epochs as they appear, from 1
	Leads, Down bool
}

// outcomeLabels mark the operations that end without a result.
var outcomeLabels = map[trace.EventKind]string{trace.FailEvent: "failed: ", trace.AbandonEvent: "given up: "}

func lanes(r *report.Recording) []lane {
	var all []lane
	places := map[string]int{}
	for i, name := range r.Lanes() {
		id := trace.IdentityOf(name)
		places[name] = i
		all = append(all, lane{Name: name, Client: id.IsClient(), Byzantine: r.Scenario.Byzantine.Named().Has(id), Bands: []band{}})
	}
	colours, operations := map[uint64]int{}, map[int]int{}
	for i := range r.Events {
		e := &r.Events[i]
		place, known := places[e.Node]
		if !known {
			continue
		}
		l := &all[place]
		switch {
		case e.Kind == trace.InvokeEvent:
			operations[e.Nth] = len(l.Bands)
			l.Bands = append(l.Bands, band{From: i, To: -1, Role: shown(e.Text)})
		case e.Kind == trace.ReturnEvent || e.Kind == trace.FailEvent || e.Kind == trace.AbandonEvent:
			if begun, ok := operations[e.Nth]; ok {
				l.Bands[begun].To, l.Bands[begun].Role = i, outcomeLabels[e.Kind]+shown(e.Text)
			}
		case !l.Client && e.Kind != trace.MissedEvent: // That is no sign of life from a node that has yet to start.
			l.follow(r, i, colours)
		}
	}
	return all
}

// follow begins a new band if an event changes a node's role or epoch.
func (l *lane) follow(r *report.Recording, place int, colours map[uint64]int) {
	e, last := &r.Events[place], len(l.Bands)-1
	if last < 0 {
		l.Bands = append(l.Bands, band{From: place, To: -1}.after(r, e, colours))
		return
	}
	was := l.Bands[last]
	now, begun := was.after(r, e, colours), &r.Events[was.From]
	switch {
	case now == was:
	case begun.Step == e.Step && begun.At == e.At && now.Down == was.Down: // One handler has got further.
		l.Bands[last] = now
	default:
		now.From, l.Bands[last].To = place, place
		l.Bands = append(l.Bands, now)
	}
}

// after returns what a node's band is after an event of its own.
func (b band) after(r *report.Recording, e *trace.Event, colours map[uint64]int) band {
	if i := slices.IndexFunc(e.State, func(f sim.Field) bool { return strings.EqualFold(f.Name, "role") }); i >= 0 {
		b.Role = shown(e.State[i].Value)
	}
	switch e.Observation.Kind {
	case trace.Enters, trace.Leads:
		epoch := e.Observation.Args[0]
		if colours[epoch] == 0 {
			colours[epoch] = len(colours) + 1
		}
		if b.Leads && b.Colour != colours[epoch] {
			b.Leads, b.Role = false, ""
		}
		b.Number, b.Colour = sim.FormatEpoch(epoch), colours[epoch]
		b.Epoch = shown(r.Epoch) + " " + b.Number
		if e.Observation.Kind == trace.Leads {
			b.Leads, b.Role = true, shown(r.Leader)
		}
	case trace.StopsLeading:
		b.Leads, b.Role = false, ""
	case trace.Crashes: // The epoch goes with the memory. A node that finds it on its disk reports it again.
		return band{From: b.From, To: b.To, Down: true}
	case trace.Restarts:
		b.Down = false
	}
	return b
}
