package page

import (
	"cmp"
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/scenario"
)

// maxText is the most characters of any one text.
const maxText = 4000

// data is what run.js reads. An event is known by its place in the columns, and a text by its place in Texts.
type data struct {
	Verdict                         scenario.Verdict
	Target, Headline, About, Notice string
	Timeout                         time.Duration

	Lanes   []lane
	Faults  []fault
	Crowds  []crowd
	Story   []line
	Causes  []int
	History string // a page of its own

	// Step and At, in nanoseconds, are differences from the event before. Cause counts back, and is 0 for none.
	// Node and Peer are lanes, or -1. The Type of a state is how many fields it has,
	// and Values has the name and the value of each, one state after another.
	Kind, Step, At, Cause, Node, Peer, Type, Text, Fate, Note []int64
	Values                                                    []int64
	Texts                                                     []string

	textPlaces map[string]int64
	lanePlaces map[string]int64
}

type line struct {
	Time, Text string
	Events     []int
	Breaks     bool
}

func newData(r *report.Recording, story []report.Line, picture string) *data {
	result := r.Result
	d := &data{
		Verdict: result.Verdict, Target: shown(r.Target.Name), Headline: shown(cmp.Or(result.Reason, "every check holds")),
		About: fmt.Sprintf("seed %d · %s · %s · %s", r.Scenario.Seed, text.Count(len(r.Scenario.Faults), "fault"),
			text.Count(len(result.History), "operation"), text.Count(result.Events, "event")),
		Timeout: result.Timeout, History: picture, Lanes: lanes(r),
		Texts: []string{""}, textPlaces: map[string]int64{"": 0}, lanePlaces: map[string]int64{},
	}
	if v := result.Violation; v != nil {
		d.Headline = shown(v.Check + ": " + v.Message)
	}
	if r.FirstStep > 1 || r.LastStep < result.Events {
		d.Notice = fmt.Sprintf("This run is long. The page shows events %s to %s of %s",
			text.Number(max(r.FirstStep, 1)), text.Number(r.LastStep), text.Number(result.Events))
		if result.Violation != nil {
			d.Notice += ", around the failure; of earlier ones, only faults, leaders and what the violation names"
		}
		d.Notice += "."
	}
	for i, l := range d.Lanes {
		d.lanePlaces[l.Name] = int64(i)
	}
	d.addEvents(r)
	d.addFaults(r)
	d.Crowds = stack(d.Faults)
	d.Causes = places(r, r.Causes())
	for _, l := range story {
		d.Story = append(d.Story, line{l.Time, l.Text, places(r, l.Events), l.Breaks})
	}
	return d
}

func shown(s string) string { return text.Printable(text.Clip(s, maxText)) }

// places returns where those of some events are that the recording has.
func places(r *report.Recording, ids []int) []int {
	found := []int{}
	for _, id := range ids {
		if place, ok := r.Place(id); ok {
			found = append(found, place)
		}
	}
	return found
}

func (d *data) lane(name string) int64 {
	if place, ok := d.lanePlaces[name]; ok {
		return place
	}
	return -1
}

func (d *data) text(s string) int64 {
	place, known := d.textPlaces[s]
	if !known {
		place = int64(len(d.Texts))
		d.textPlaces[s], d.Texts = place, append(d.Texts, shown(s))
	}
	return place
}

func (d *data) addEvents(r *report.Recording) {
	before := new(trace.Event)
	for i := range r.Events {
		e := &r.Events[i]
		back, typ, words := 0, d.text(e.Type), int64(0)
		if cause, ok := r.Place(e.Cause); ok {
			back = i - cause
		}
		switch e.Kind {
		case trace.SentEvent, trace.ReceivedEvent, trace.MissedEvent, trace.InvokeEvent, trace.ReturnEvent:
			words = d.text(e.Text)
		case trace.StateEvent:
			typ = int64(len(e.State))
			for _, field := range e.State {
				d.Values = append(d.Values, d.text(field.Name), d.text(field.Value))
			}
		default:
			words = d.text(r.Event(e))
		}
		d.Kind, d.Cause = append(d.Kind, int64(e.Kind)), append(d.Cause, int64(back))
		d.Step, d.At = append(d.Step, int64(e.Step-before.Step)), append(d.At, int64(e.At-before.At))
		d.Node, d.Peer = append(d.Node, d.lane(e.Node)), append(d.Peer, d.lane(e.Peer))
		d.Type, d.Text = append(d.Type, typ), append(d.Text, words)
		d.Fate, d.Note = append(d.Fate, int64(e.Fate)), append(d.Note, d.text(e.Note))
		before = e
	}
}
