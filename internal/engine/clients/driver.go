package clients

import (
	"slices"
	"strconv"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/engine/wire"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A drawn operation begins at least a moment after the event that leads to it. Listed operations begin before
// the other events of their time, so without the gap a listed run would differ from the drawn one.
const moment = time.Microsecond

// A driver feeds one client its operations and records them.
type driver struct {
	*Workload
	env    *kernel.Instance
	client workload.Client
	relay  Relay // nil if requests are messages
	rand   sim.Rand

	// The methods begin and end, as values that are allocated once.
	wake   func()
	record func(seq uint64, outcome workload.Outcome, result, reason string)

	// Where the next operation comes from, in order of precedence.
	owed    []task        // ended without a result in the calm phase
	list    []workload.Op // listed, and not yet begun
	closing int           // closing operations yet to begin
	quota   int           // operations yet to draw

	due    time.Duration // of the next operation, or Forever
	prompt prompt
	server sim.ID  // the node to try first: the one that answered last, or the one after one that did not
	served bool    // once at least
	seq    uint64  // of the latest operation
	open   []task  // in progress
	first  [1]task // where open lies, unless the client overlaps operations

	seen [len(firstKeys)]string // what the client believes that these keys hold
	draw workload.Draw          // kept here so that drawing allocates nothing
}

// A task is an operation whose client wants a result.
type task struct {
	Wait
	seq      uint64
	repeatAt time.Duration // if it is owed
}

// join makes the driver that of a workload's client k, counted from 0.
func (d *driver) join(w *Workload, k int) {
	d.Workload = w
	d.env = w.sim.Add(sim.ClientID(k+1), d.start)
	d.rand = sim.NewRand(w.sim.Seed(), d.env.Key(), 'w')
	d.wake = d.begin
	d.record = d.end
	d.open = d.first[:0]
	d.due = sim.Forever
	d.server = sim.ID(k%w.cluster.Nodes + 1)
	if w.config.List == nil {
		// The operations are shared out evenly, and the first clients get what is left over.
		d.quota = (w.config.Operations + w.config.Clients - 1 - k) / w.config.Clients
	}
}

func (d *driver) start(env *sim.Env) sim.Node {
	if d.cluster.NewClient != nil {
		d.client = d.cluster.NewClient(env, d.config.Timeout)
	} else {
		d.client = &retrier{driver: d}
	}
	d.plan()
	if d.cluster.NewRelay != nil {
		d.relay = d.cluster.NewRelay(env, d.client)
		return d.relay
	}
	return d.client
}

// plan sets the time of the next operation, if the client is free for one.
func (d *driver) plan() {
	if d.due != sim.Forever || len(d.open) >= max(d.config.Outstanding, 1) {
		return
	}
	now := d.sim.Now()
	switch {
	case len(d.owed) > 0:
		d.wakeAt(max(d.owed[0].repeatAt, now))
	case len(d.list) > 0:
		d.wakeAt(max(d.list[0].At, now))
	case d.quota > 0:
		d.wakeAt(max(now, d.cluster.FormsIn) + moment + d.drawPause())
	case d.closing > 0 && len(d.open) == 0:
		d.wakeAt(now + moment)
	}
}

func (d *driver) wakeAt(at time.Duration) {
	d.due = at
	d.sim.At(at, kernel.ClientRank(d.env), d.wake)
}

// begin hands the client its next operation, unless the plan has changed since this wake-up was set.
func (d *driver) begin() {
	if d.due != d.sim.Now() {
		return
	}
	d.due = sim.Forever
	var (
		call *workload.Call
		wait Wait
	)
	// The service may be the user's own, and may draw what it cannot encode.
	d.sim.Guard("the service", func() {
		var op workload.Op
		op, wait = d.next()
		call = d.history.begin(op, d.seq+1)
	})
	if call == nil {
		return
	}
	wait.Place = len(d.history.calls) - 1
	wait.Calls++
	d.seq++
	*hidden.Of(&call.Request) = d.record
	d.open = append(d.open, task{Wait: wait, seq: d.seq})
	d.waiting++

	if d.sim.Tracing() {
		d.sim.Record(d.env, trace.Event{Kind: trace.InvokeEvent, Nth: wait.Place, Text: call.Op.String()})
	}
	d.cluster.Invoked(call)
	d.env.Do(func() { d.client.Submit(&call.Request) })
	d.plan()
}

func (d *driver) next() (workload.Op, Wait) {
	var op workload.Op
	switch {
	case len(d.owed) > 0:
		return d.repeat()
	case len(d.list) > 0:
		op = d.list[0]
		d.list = d.list[1:]
	case d.closing > 0:
		op = d.drawClosing()
	default:
		op = d.drawNext()
	}
	d.address(&op)
	return op, Wait{Since: op.At}
}

// address fills in who performs an operation, when, and at which node.
func (d *driver) address(op *workload.Op) {
	op.Client = d.env.ID()
	op.At = d.sim.Now()
	switch {
	case d.cluster.NewClient != nil: // A protocol's own client chooses for itself.
		op.To = 0
	case op.To == 0:
		op.To = d.server
	}
}

// end records the outcome of an operation, unless it has one already.
func (d *driver) end(seq uint64, outcome workload.Outcome, result, reason string) {
	i := slices.IndexFunc(d.open, func(t task) bool { return t.seq == seq })
	if i < 0 {
		return
	}
	t := d.open[i]
	d.open = slices.Delete(d.open, i, i+1)
	d.waiting--

	call := d.history.calls[t.Place]
	call.Result = result
	call.Reason = reason
	call.End = d.sim.Now()
	d.history.end(call, outcome)
	switch outcome {
	case workload.Returned:
		d.served = true
		d.remember(call)
	case workload.Failed:
		d.sim.Reach("operation failed")
	case workload.GivenUp:
		d.sim.Reach("client gave up")
	}
	if d.calm && !call.Returned() {
		d.owe(t)
	}
	if d.sim.Tracing() {
		d.sim.Note(d.env, trace.Event{Kind: endEvents[outcome], Nth: t.Place, Text: describeEnd(call)})
	}
	d.plan()
	d.cluster.Ended(call)
}

var endEvents = [...]trace.EventKind{
	workload.Returned: trace.ReturnEvent,
	workload.Failed:   trace.FailEvent,
	workload.GivenUp:  trace.AbandonEvent,
}

func describeEnd(call *workload.Call) string {
	words := call.Op.String()
	switch {
	case !call.Returned():
		return wire.WithReason(words, call.Reason)
	case call.ReadOnly || call.Result != "" || call.Op.Do == "cas": // An empty result of any other write says nothing.
		return words + " → " + strconv.Quote(call.Result)
	}
	return words
}
