package page

// This file turns a recording into the data that the page's scripts read. A run can have a hundred thousand events,
// so they are stored as columns of small numbers, which compress well, and each text is stored once.

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/report/internal/story"
	"github.com/quorumsim/quorumsim/scenario"
)

// maxText is the most characters of any one text.
const maxText = 4000

// data is what run.js reads. An event is known by its place in the columns, and a text by its place in Texts.
type data struct {
	Verdict                         scenario.Verdict
	Target, Headline, About, Notice string
	Timeout                         time.Duration

	Lanes     []lane
	Faults    []fault
	Overflows []overflow
	Story     []line
	Causes    []int
	History   string // a page of its own

	// Step and At, in nanoseconds, are differences from the event before. Cause counts back, and is 0 for none.
	// Node and Peer are lanes, or -1. The Type of a state is how many fields it has.
	// Values has, for one field after another, its name, how many items its value has, and those items.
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

func newData(r *recording.Recording, lines []story.Line, picture string) *data {
	d := &data{
		Verdict:    r.Result.Verdict,
		Target:     shown(r.Target.Name),
		Headline:   shown(headline(r.Result)),
		About:      about(r),
		Notice:     windowNotice(r),
		Timeout:    r.Result.Timeout,
		Lanes:      lanes(r),
		Causes:     places(r, story.Causes(r)),
		History:    picture,
		Texts:      []string{""},
		textPlaces: map[string]int64{"": 0},
		lanePlaces: map[string]int64{},
	}
	for i, l := range d.Lanes {
		d.lanePlaces[l.Name] = int64(i)
	}
	d.addEvents(r)
	d.addFaults(r)
	d.Overflows = assignRows(d.Faults)
	for _, l := range lines {
		d.Story = append(d.Story, line{Time: l.Time, Text: l.Text, Events: places(r, l.Events), Breaks: l.Breaks})
	}
	return d
}

func headline(result *scenario.Result) string {
	switch {
	case result.Violation != nil:
		return result.Violation.Check + ": " + result.Violation.Message
	case result.Reason != "":
		return result.Reason
	default:
		return "every check holds"
	}
}

func about(r *recording.Recording) string {
	faults := text.Count(len(r.Scenario.Faults), "fault")
	operations := text.Count(len(r.Result.History), "operation")
	events := text.Count(r.Result.Events, "event")
	return fmt.Sprintf("seed %d · %s · %s · %s", r.Scenario.Seed, faults, operations, events)
}

// windowNotice says which part of a long run the page shows, and is empty if it shows all.
func windowNotice(r *recording.Recording) string {
	if !r.LacksBeginning() && !r.LacksEnd() {
		return ""
	}
	notice := fmt.Sprintf("This run is long. The page shows events %s to %s of %s",
		text.Number(max(r.FirstStep, 1)), text.Number(r.LastStep), text.Number(r.Result.Events))
	if r.Result.Violation != nil {
		notice += ", around the failure; of earlier ones, only faults, leaders and what the violation names"
	}
	return notice + "."
}

// shown cuts a text that comes from the run, and escapes its control characters.
func shown(s string) string { return text.Printable(text.Clip(s, maxText)) }

// places turns the IDs of events into their places in the columns. It skips those that the recording lacks.
func places(r *recording.Recording, ids []int) []int {
	found := []int{}
	for _, id := range ids {
		if place, ok := r.Place(id); ok {
			found = append(found, place)
		}
	}
	return found
}

// lane returns the place of an instance's lane, or -1.
func (d *data) lane(name string) int64 {
	if place, ok := d.lanePlaces[name]; ok {
		return place
	}
	return -1
}

// text returns the place of a text in Texts, and adds it if it is new.
func (d *data) text(s string) int64 {
	place, known := d.textPlaces[s]
	if !known {
		place = int64(len(d.Texts))
		d.textPlaces[s] = place
		d.Texts = append(d.Texts, shown(s))
	}
	return place
}

func (d *data) addEvents(r *recording.Recording) {
	previous := new(recording.Event)
	for i := range r.Events {
		e := &r.Events[i]
		eventsBack := 0
		if cause, kept := r.Place(e.Cause); kept {
			eventsBack = i - cause
		}
		d.Kind = append(d.Kind, int64(e.Kind))
		d.Step = append(d.Step, int64(e.Step-previous.Step))
		d.At = append(d.At, int64(e.At-previous.At))
		d.Cause = append(d.Cause, int64(eventsBack))
		d.Node = append(d.Node, d.lane(e.Node))
		d.Peer = append(d.Peer, d.lane(e.Peer))
		d.Fate = append(d.Fate, int64(e.Fate))
		d.Note = append(d.Note, d.text(e.Note))
		if e.Kind == trace.StateEvent {
			d.addState(e.Described())
		} else {
			d.Type = append(d.Type, d.text(e.Type))
			d.Text = append(d.Text, d.text(eventText(r, e)))
		}
		previous = e
	}
}

// eventText returns only the contents of a message or an operation, since the scripts build those sentences themselves.
func eventText(r *recording.Recording, e *recording.Event) string {
	switch e.Kind {
	case trace.SentEvent, trace.ReceivedEvent, trace.MissedEvent, trace.InvokeEvent, trace.ReturnEvent:
		return e.Text
	default:
		return r.Wording.Event(&e.Event)
	}
}

func (d *data) addState(state recording.State) {
	d.Type = append(d.Type, int64(len(state)))
	d.Text = append(d.Text, d.text(""))
	for _, field := range state {
		items := field.Items
		if len(field.Value) > maxText { // It has to be cut as a whole.
			items = []string{field.Value}
		}
		d.Values = append(d.Values, d.text(field.Name), int64(len(items)))
		for _, item := range items {
			d.Values = append(d.Values, d.text(item))
		}
	}
}
