package page

import (
	"slices"
	"strings"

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
	Colour      int // counts the epochs as they appear, from 1
	Leads, Down bool
}

func lanes(r *report.Recording) []lane {
	var all []lane
	places := map[string]int{}
	for i, name := range r.Lanes() {
		id := sim.IdentityOf(name)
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
		switch l := &all[place]; {
		case e.Kind == sim.InvokeEvent:
			operations[e.Nth] = len(l.Bands)
			l.Bands = append(l.Bands, band{From: i, To: -1, Role: shown(e.Text)})
		case e.Kind == sim.ReturnEvent || e.Kind == sim.AbandonEvent:
			if begun, ok := operations[e.Nth]; ok {
				l.Bands[begun].To, l.Bands[begun].Role = i, shown(e.Text)
			}
		case !l.Client:
			l.follow(r, i, colours)
		}
	}
	return all
}

// follow begins a new band if an event changes a node's role or epoch.
func (l *lane) follow(r *report.Recording, place int, colours map[uint64]int) {
	e, last := &r.Events[place], len(l.Bands)-1
	was := band{To: -1}
	if last >= 0 {
		was = l.Bands[last]
	}
	now := was
	if i := slices.IndexFunc(e.State, func(f sim.Field) bool { return strings.EqualFold(f.Name, "role") }); i >= 0 {
		now.Role = shown(e.State[i].Value)
	}
	switch o := &e.Observation; o.Kind {
	case sim.Enters, sim.Leads:
		if colours[o.Args[0]] == 0 {
			colours[o.Args[0]] = len(colours) + 1
		}
		now.Epoch, now.Colour = shown(r.Epoch)+" "+sim.FormatEpoch(o.Args[0]), colours[o.Args[0]]
		if now.Leads = o.Kind == sim.Leads || was.Leads && now.Epoch == was.Epoch; now.Leads {
			now.Role = shown(r.Leader)
		} else if was.Leads {
			now.Role = ""
		}
	case sim.StopsLeading:
		now.Leads, now.Role = false, ""
	case sim.Crashes:
		now.Down, now.Leads, now.Role = true, false, ""
	case sim.Restarts:
		now.Down = false
	}
	switch {
	case now == was && last >= 0:
	case last >= 0 && r.Events[was.From].At == e.At:
		l.Bands[last] = now
	default:
		if now.From = place; last >= 0 {
			l.Bands[last].To = place
		}
		l.Bands = append(l.Bands, now)
	}
}
