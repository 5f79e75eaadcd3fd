package explore

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// A plan is made of episodes. An episode is one kind of fault, perhaps in company, that strikes on a cue again and
// again. Deep bugs need the same misfortune several times running, such as each new leader being cut off just
// after it has begun, and faults that are drawn one by one almost never line up like that.

// The ways in which an episode repeats.
const (
	scattered = iota // each time from a random moment on
	chained          // each time on the next cue after the last
	constant         // on every cue
)

const byClock trace.Kind = 0

// A motif narrows what an episode draws from to choices that work together. Repeats are weights.
type motif struct {
	kinds  []string // nil for the seed's own few
	cues   []trace.Kind
	styles []int
}

var (
	// Any kind on any cue.
	free = &motif{
		cues:   []trace.Kind{byClock, byClock, trace.Leads, trace.Commits, trace.Enters, trace.Syncs, trace.Restarts, trace.Marks, trace.Marks, trace.Marks, trace.Sends, trace.Receives},
		styles: []int{scattered, scattered, chained, constant},
	}
	// Leaders that do not last leave logs that differ, and decisions that few know of.
	depose = &motif{
		kinds:  []string{"isolate", "isolate", "partition", "partition", "crash"},
		cues:   []trace.Kind{trace.Leads, trace.Leads, trace.Commits},
		styles: []int{chained},
	}
	// A node that restarts just after it has spoken shows what it had not made durable.
	twitch = &motif{
		kinds:  []string{"crash"},
		cues:   []trace.Kind{trace.Sends, trace.Sends, trace.Marks, trace.Enters, trace.Syncs, trace.Commits},
		styles: []int{constant, constant, chained},
	}
	// Timers that run out together make rivals.
	stampede = &motif{
		kinds:  []string{"jump", "jump", "pause"},
		cues:   []trace.Kind{byClock, byClock, trace.Enters, trace.Leads},
		styles: []int{scattered, chained},
	}
	// Without one type of message a protocol stops halfway through a phase; when they come late it has moved on.
	blackout = &motif{
		kinds:  []string{"drop", "drop", "hold", "delay"},
		cues:   []trace.Kind{byClock, byClock, trace.Leads, trace.Sends},
		styles: []int{scattered, chained},
	}

	motifs = []*motif{free, free, free, depose, depose, depose, depose, twitch, stampede, blackout, blackout}
)

// cue returns a trigger, or none for faults that go by the clock.
func (d *draft) cue(m *motif) (f faults.Fault) {
	r := d.Rand
	kind := sim.Pick(r, m.cues...)
	switch f.When = kind.String(); {
	case kind == trace.Marks && len(d.g.marks) > 0:
		f.When = sim.Pick(r, d.g.marks...)
	case (kind == trace.Sends || kind == trace.Receives) && len(d.Messages) > 0:
		f.When += " " + d.AnyMessage()
	case kind == trace.Commits && sim.Pick(r, true, true, false):
		f.On = faults.Leader
	}
	return f
}

// usualRun is the most time-outs that a run lasts unless it is asked to be longer.
const usualRun = 24

// stage returns the stretch of time for one episode: the whole run, or a usual run's worth of a longer one.
func (d *draft) stage() sim.Range {
	from := d.warm
	if spare := d.s.Calm - usualRun*d.Timeout; spare > 0 {
		from = d.Rand.Between(from, spare)
	}
	return sim.Range{Min: from, Max: min(from+usualRun*d.Timeout, d.s.Calm)}
}

// allowed returns the kind of that name, if this seed may use it.
func (d *draft) allowed(name string) *faults.Kind {
	if i := slices.IndexFunc(d.benign, func(k *faults.Kind) bool { return k.Name == name }); i >= 0 {
		return d.benign[i]
	}
	return nil
}

func (d *draft) anyEpisode() {
	m, kind := sim.Pick(d.Rand, motifs...), (*faults.Kind)(nil)
	if m.kinds != nil {
		kind = d.allowed(sim.Pick(d.Rand, m.kinds...))
	}
	if kind == nil {
		m, kind = free, sim.Pick(d.Rand, d.palette...)
	}
	d.episode(m, kind)
}

// company returns the kinds that strike together with an episode's own.
func (d *draft) company() (kinds []*faults.Kind) {
	r := d.Rand
	if d.operator != nil && sim.Pick(r, true, true, false) {
		kinds = append(kinds, d.operator)
	} else if len(d.palette) > 0 && sim.Pick(r, true, false, false, false) {
		kinds = append(kinds, sim.Pick(r, d.palette...))
	}
	if request := d.allowed("request"); request != nil && sim.Pick(r, true, false) {
		kinds = append(kinds, request)
	}
	return kinds
}

func (d *draft) episode(m *motif, kind *faults.Kind) {
	r := d.Rand
	style, cues := sim.Pick(r, m.styles...), [...]faults.Fault{d.cue(m), d.cue(m)}
	late := d.s.Network.Latency.Max * sim.Pick[time.Duration](r, 0, 0, 0, 1, 3, 8)
	scale := sim.Pick[sim.Ratio](r, 100, 200, 400) * percent
	lasts := func() time.Duration { return r.Between(d.share(scale/2), d.share(3*scale/2)) }
	stage := d.stage()
	anyTime := func() time.Duration { return r.Between(stage.Min, stage.Max-d.Timeout) }
	from := sim.Pick(r, stage.Min, (stage.Min+anyTime())/2).Truncate(time.Microsecond)

	if f := cues[0]; style == constant && f.When != "" {
		f.At, f.Times, f.After, f.For = from, 12, r.Between(0, late), lasts()
		if d.add(kind, f) && m == twitch {
			d.s.Faults[len(d.s.Faults)-1].For = r.Between(time.Microsecond, d.s.Network.Latency.Max/4)
		}
		return
	}
	if m == blackout && sim.Pick(r, true, false) {
		d.add(kind, faults.Fault{At: from, For: r.Between(d.Timeout, stage.Max-stage.Min+d.warm)})
		return
	}
	company, echo := d.company(), m == depose && d.allowed("hold") != nil && r.OneIn(4)
	for step := range sim.Pick(r, 2, 4, 6) {
		f := cues[0]
		if style == chained {
			f = sim.Pick(r, cues[:]...)
		}
		if step == 0 && from > 0 && f.When == trace.Leads.String() {
			f.When = "" // There is a leader by now, and there may never be another unless this one goes.
		}
		switch f.For, f.Then = lasts(), style == chained && step > 0; {
		case style != chained:
			f.At = anyTime()
		case step == 0:
			f.At = from
		}
		if f.When != "" {
			f.After = r.Between(0, late)
		} else if f.Then {
			f.After = lasts()
		}
		if echo {
			f = d.echo(f)
		}
		if !d.add(kind, f) {
			return
		}
		for _, other := range company {
			d.add(other, faults.Fault{Then: true, For: lasts()})
		}
	}
}

// echo begins to hold back what a leader is told, on a fault's cue, and returns the fault as one that follows.
// The answers to its last messages then reach it when it has been deposed, or leads again.
func (d *draft) echo(f faults.Fault) faults.Fault {
	held := f
	if held.Do, held.From, held.To = "hold", faults.All, faults.Leader; f.When != "" {
		held.To = faults.That
	}
	held.For = d.Rand.Between(3*d.Timeout/2, 5*d.Timeout)
	d.s.Faults, d.echoes = append(d.s.Faults, held), true
	if request := d.allowed("request"); request != nil {
		d.add(request, faults.Fault{Then: true})
	}
	return faults.Fault{Then: true, After: 2 * d.s.Network.Latency.Max, For: d.Rand.Between(held.For/2, held.For+d.Timeout)}
}

// probe has a client write through each new leader, and then another read from the leader before.
func (d *draft) probe() {
	for step := range 3 {
		d.s.Faults = append(d.s.Faults,
			faults.Fault{Then: step > 0, At: d.warm, When: trace.Leads.String(), Do: "request", How: "write", Node: faults.That},
			faults.Fault{
				Then: true, When: trace.Applies.String(), On: faults.Leader, After: 3 * d.s.Network.Latency.Max,
				Do: "request", How: "read", Node: faults.Former,
			})
	}
}
