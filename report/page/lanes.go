package page

// This file divides each lane into bands: a node's times in one role and epoch, and a client's operations.

import (
	"github.com/quorumsim/quorumsim/internal/engine/roster"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/sim"
)

// A lane is an instance of a node, or a client.
type lane struct {
	Name                    string
	Client, Byzantine, Twin bool
	Bands                   []band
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

func lanes(r *recording.Recording) []lane {
	instances := r.Instances()
	all := make([]lane, len(instances))
	builders := map[string]*laneBuilder{}
	colours := epochColours{}
	for i, name := range instances {
		id := trace.IdentityOf(name)
		all[i] = lane{
			Name:      name,
			Client:    id.IsClient(),
			Byzantine: r.Scenario.Byzantine.Named().Has(id),
			Twin:      name != id.String(),
			Bands:     []band{},
		}
		builders[name] = &laneBuilder{Recording: r, lane: &all[i], colours: colours, roster: roster.New(1, 1), operations: map[int]int{}}
	}
	for place := range r.Events {
		b := builders[r.Events[place].Node]
		switch {
		case b == nil:
		case b.lane.Client:
			b.followClient(place)
		default:
			b.followNode(place)
		}
	}
	return all
}

// epochColours numbers the epochs as they appear, from 1.
type epochColours map[uint64]int

func (c epochColours) of(epoch uint64) int {
	if c[epoch] == 0 {
		c[epoch] = len(c) + 1
	}
	return c[epoch]
}

// A laneBuilder is given the events of one lane in order, by their places.
type laneBuilder struct {
	*recording.Recording
	lane    *lane
	colours epochColours
	// roster has this instance alone, as soleNode. One for the whole cluster could not tell twins apart.
	roster     *roster.Roster
	operations map[int]int // the band of each, by its place in the history
}

const soleNode sim.ID = 1

func (b *laneBuilder) followClient(place int) {
	e := &b.Events[place]
	switch e.Kind {
	case trace.InvokeEvent:
		b.operations[e.Nth] = len(b.lane.Bands)
		b.lane.Bands = append(b.lane.Bands, band{From: place, To: -1, Role: shown(e.Text)})
	case trace.ReturnEvent, trace.FailEvent, trace.AbandonEvent:
		if i, begun := b.operations[e.Nth]; begun {
			b.lane.Bands[i].To = place
			b.lane.Bands[i].Role = outcomeLabels[e.Kind] + shown(e.Text)
		}
	}
}

// followNode begins a new band if an event changes the node's role or epoch.
func (b *laneBuilder) followNode(place int) {
	e := &b.Events[place]
	if e.Kind == trace.MissedEvent { // That is no sign of life from a node that has yet to start.
		return
	}
	if len(b.lane.Bands) == 0 {
		b.lane.Bands = append(b.lane.Bands, b.after(band{From: place, To: -1}, e))
		return
	}
	current := &b.lane.Bands[len(b.lane.Bands)-1]
	next := b.after(*current, e)
	began := &b.Events[current.From]
	switch {
	case next == *current:
	case began.Step == e.Step && began.At == e.At && next.Down == current.Down: // The same handler has got further.
		*current = next
	default:
		current.To = place
		next.From = place
		b.lane.Bands = append(b.lane.Bands, next)
	}
}

// after returns what a node's band is after an event of its own.
func (b *laneBuilder) after(was band, e *recording.Event) band {
	now := was
	if role, described := e.Described().Role(); described {
		now.Role = shown(role)
	}
	if e.Kind != trace.ObservedEvent {
		return now
	}
	b.roster.Observe(soleNode, &e.Observation)
	acting, _ := b.roster.Acting(sim.SetOf(soleNode))
	now.Leads = acting == soleNode
	switch {
	case e.Observes(trace.Leads):
		now.Role = shown(b.Wording.Leader)
	case was.Leads && !now.Leads: // Its new role is not known until it describes itself again.
		now.Role = ""
	}
	switch e.Observation.Kind {
	case trace.Enters, trace.Leads:
		epoch := e.Observation.Args[0]
		now.Epoch = shown(b.Wording.EpochName(epoch))
		now.Number = sim.FormatEpoch(epoch)
		now.Colour = b.colours.of(epoch)
	case trace.Crashes: // The epoch goes with the memory. A node that finds it on its disk reports it again.
		return band{From: was.From, To: was.To, Down: true}
	case trace.Restarts:
		now.Down = false
	}
	return now
}
