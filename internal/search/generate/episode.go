package generate

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// An episode is one kind of fault that strikes again and again. Deep bugs need the same misfortune several times
// running, such as each new leader being cut off just after it has begun, and faults that are drawn one by one
// almost never line up like that.
type episode struct {
	*pattern
	kind       *faults.Kind
	repetition repetition
	triggers   [2]trigger // only oneAfterAnother uses the second

	reaction time.Duration // the longest wait from a trigger to its fault
	length   sim.Range     // of each fault
	window   sim.Range     // the part of the run that it plays in
	start    time.Duration
}

// A pattern narrows what an episode is drawn from to choices that work together.
type pattern struct {
	kinds       choice[*faults.Kind] // nil for the seed's chosen kinds
	triggers    choice[trace.Kind]
	repetitions choice[repetition]

	quickRestart bool   // faults that come onEveryTrigger end within a latency
	oneLongFault chance // that the episode is a single fault that lasts long
	holdReplies  chance // that replies to each leader are held back before it is hit
}

// A repetition is how an episode strikes again.
type repetition int

const (
	atRandomTimes   repetition = iota // each fault waits for the trigger from a random time on
	oneAfterAnother                   // each waits for a trigger after the fault before
	onEveryTrigger                    // one fault fires many times
)

// byClock stands among a pattern's triggers for none: the fault starts at a time.
const byClock trace.Kind = 0

// A trigger is a fault's When and On.
type trigger struct {
	when string // empty for byClock
	on   faults.Who
}

func (d *draft) addAnyEpisode() {
	p := patterns.pick(d.Rand)
	if p.kinds != nil {
		kind := p.kinds.pick(d.Rand)
		if d.mayUse(kind) {
			d.addEpisode(p, kind)
			return
		}
	}
	d.addEpisode(anyFault, sim.Pick(d.Rand, d.chosenKinds...))
}

func (d *draft) addEpisode(p *pattern, kind *faults.Kind) {
	e := d.drawEpisode(p, kind)
	switch {
	case e.repetition == onEveryTrigger && e.triggers[0].when != "":
		d.addRepeatingFault(&e)
	case p.oneLongFault.comesUp(d.Rand):
		longest := e.window.Max - e.window.Min + d.warmUp
		d.add(kind, faults.Fault{At: e.start, For: d.Rand.Between(d.Timeout, longest)})
	default:
		d.addSteps(&e)
	}
}

func (d *draft) drawEpisode(p *pattern, kind *faults.Kind) episode {
	r := d.Rand
	e := episode{pattern: p, kind: kind, repetition: p.repetitions.pick(r)}
	for i := range e.triggers {
		e.triggers[i] = d.drawTrigger(p)
	}
	e.reaction = time.Duration(longestReaction.pick(r)) * d.s.Network.Latency.Max
	mean := meanFaultLength.pick(r)
	e.length = d.rangeOf(span{mean - mean/2, mean + mean/2})
	e.window = d.drawWindow()
	inFirstHalf := (e.window.Min + d.drawTimeIn(e.window)) / 2
	e.start = inFirstHalf.Truncate(time.Microsecond)
	if earlyStart.comesUp(r) {
		e.start = e.window.Min.Truncate(time.Microsecond)
	}
	return e
}

func (d *draft) drawTrigger(p *pattern) trigger {
	kind := p.triggers.pick(d.Rand)
	if d.target.Processes && slices.Contains(p.triggers, trace.Syncs) && onSystemCall.comesUp(d.Rand) {
		return d.drawSystemCall()
	}
	t := trigger{when: kind.String()}
	switch {
	case kind == trace.Marks && len(d.marks) > 0:
		t.when = sim.Pick(d.Rand, d.marks...)
	case (kind == trace.Sends || kind == trace.Receives) && len(d.Messages) > 0:
		t.when += " " + d.AnyMessage()
	case kind == trace.Commits && leaderCommitsOnly.comesUp(d.Rand):
		t.on = faults.Leader
	}
	return t
}

// drawWindow returns the time for one episode: the whole run, or a usual run's worth of a longer one.
func (d *draft) drawWindow() sim.Range {
	from, length := d.warmUp, d.timeouts(UsualRun)
	if d.s.Calm > length {
		from = d.Rand.Between(from, d.s.Calm-length)
	}
	return sim.Range{Min: from, Max: min(from+length, d.s.Calm)}
}

// drawTimeIn leaves a time-out at the end of the window, for a fault to take effect.
func (d *draft) drawTimeIn(window sim.Range) time.Duration {
	return d.Rand.Between(window.Min, window.Max-d.Timeout)
}

func (d *draft) drawFaultLength(e *episode) time.Duration {
	return d.Rand.Between(e.length.Min, e.length.Max)
}

// addRepeatingFault adds an episode as one fault that fires on every trigger.
func (d *draft) addRepeatingFault(e *episode) {
	f := faults.Fault{At: e.start, When: e.triggers[0].when, On: e.triggers[0].on, Times: mostFirings}
	f.After = d.Rand.Between(0, e.reaction)
	f.For = d.drawFaultLength(e)
	if d.add(e.kind, f) && e.quickRestart {
		d.lastFault().For = d.Rand.Between(time.Microsecond, d.s.Network.Latency.Max/quickRestartDivisor)
	}
}

// addSteps adds an episode as a few faults, each with any others that strike at the same moment.
func (d *draft) addSteps(e *episode) {
	simultaneous := d.drawSimultaneousKinds()
	holdsReplies := d.mayUse(plan.Hold) && e.holdReplies.comesUp(d.Rand)
	for step := range episodeSteps.pick(d.Rand) {
		f := d.drawStep(e, step == 0)
		if holdsReplies {
			f = d.addHeldReplies(f)
		}
		if !d.add(e.kind, f) {
			return
		}
		for _, kind := range simultaneous {
			d.add(kind, faults.Fault{Then: true, For: d.drawFaultLength(e)})
		}
	}
}

func (d *draft) drawSimultaneousKinds() (kinds []*faults.Kind) {
	switch {
	case d.featuredKind != nil && withFeaturedKind.comesUp(d.Rand):
		kinds = append(kinds, d.featuredKind)
	case len(d.chosenKinds) > 0 && withChosenKind.comesUp(d.Rand):
		kinds = append(kinds, sim.Pick(d.Rand, d.chosenKinds...))
	}
	if d.mayUse(plan.Request) && withRequest.comesUp(d.Rand) {
		kinds = append(kinds, plan.Request)
	}
	return kinds
}

// drawStep draws when one of an episode's faults starts, and how long it lasts.
func (d *draft) drawStep(e *episode, first bool) faults.Fault {
	t := e.triggers[0]
	if e.repetition == oneAfterAnother {
		t = sim.Pick(d.Rand, e.triggers[:]...)
	}
	if first && e.start > 0 && t.when == trace.Leads.String() {
		t.when = "" // There is a leader by now, and there may never be another unless this one goes.
	}
	f := faults.Fault{When: t.when, On: t.on, For: d.drawFaultLength(e)}
	switch {
	case e.repetition != oneAfterAnother:
		f.At = d.drawTimeIn(e.window)
	case first:
		f.At = e.start
	default:
		f.Then = true
	}
	switch {
	case f.When != "":
		f.After = d.Rand.Between(0, e.reaction)
	case f.Then:
		f.After = d.drawFaultLength(e)
	}
	return f
}

// addHeldReplies holds back all messages to the leader from when a fault would have started, and returns the fault
// as one that follows shortly. The replies to the leader's last messages then reach it in a later epoch.
func (d *draft) addHeldReplies(f faults.Fault) faults.Fault {
	hold := f
	hold.Do = plan.Hold.Name
	hold.From = faults.All
	hold.To = faults.Leader
	if f.When != "" {
		hold.To = faults.That
	}
	hold.For = d.Rand.Between(percent(heldRepliesLength.low).Of(d.Timeout), percent(heldRepliesLength.high).Of(d.Timeout))
	d.s.Faults = append(d.s.Faults, hold)
	d.holdsReplies = true
	if d.mayUse(plan.Request) {
		d.add(plan.Request, faults.Fault{Then: true})
	}
	// The fault may end before or after the replies are released.
	length := d.Rand.Between(hold.For/2, hold.For+d.Timeout)
	return faults.Fault{Then: true, After: heldRepliesLead * d.s.Network.Latency.Max, For: length}
}
