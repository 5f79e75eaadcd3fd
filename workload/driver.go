package workload

import (
	"slices"
	"strconv"
	"time"

	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

const closingReads = 3

// A drawn operation begins at least a moment after what prompts it. Listed with the same time, it would come before.
const moment = time.Microsecond

// A driver feeds one client its operations and records them. Listing the operations that it drew, with their
// times and nodes, makes it do exactly the same again.
type driver struct {
	*Workload
	env    *kernel.Instance
	client Client
	rand   sim.Rand
	wake   func()

	list    []Op // listed, and not yet begun
	quota   int  // operations yet to draw
	closing int  // closing operations yet to begin

	due        time.Duration // of the next operation, or Forever
	prompt     sim.ID
	promptRead bool
	server     sim.ID // the node that answered last
	served     bool   // once at least
	open       int
	owed       *Call   // abandoned in the calm phase, and next to be asked anew
	places     []int32 // in the history, by Seq-1
	seen       []string
	draw       Draw
}

func (d *driver) start(env *sim.Env) sim.Node {
	if d.cluster.NewClient != nil {
		d.client = d.cluster.NewClient(env, d.config.Timeout)
	} else {
		d.client = &retrier{driver: d}
	}
	d.plan()
	return d.client
}

// plan sets the time of the next operation, if the client is free for one.
func (d *driver) plan() {
	now := d.sim.Now()
	switch {
	case d.due != sim.Forever || d.open >= max(d.config.Outstanding, 1):
	case len(d.list) > 0:
		d.wakeAt(max(d.list[0].At, now))
	case d.quota > 0:
		think := d.config.Think
		if !d.served { // Even a slow client is in a hurry at first, so that a short run has something to check.
			think.Max = max(think.Min, min(think.Max, d.config.Timeout/2))
		}
		d.wakeAt(now + moment + d.rand.Between(think.Min, think.Max))
	case d.closing > 0 && d.open == 0:
		d.wakeAt(now + moment)
	}
}

func (d *driver) wakeAt(at time.Duration) {
	d.due = at
	d.sim.At(at, kernel.ClientRank(d.env), d.wake)
}

func (d *driver) begin() {
	if d.due != d.sim.Now() {
		return
	}
	d.due = sim.Forever
	call := d.newCall(d.next())
	if call.Wanted = call.Op.At; d.owed != nil {
		call.Wanted, d.owed = d.owed.Wanted, nil
	}
	d.open++
	d.waiting++
	d.places = append(d.numbers.Grow(d.places, 1), int32(len(d.history)))
	d.history = append(d.history, call)
	if d.sim.Tracing() {
		d.sim.Record(d.env, trace.Event{Kind: trace.InvokeEvent, Nth: len(d.history) - 1, Text: call.Op.String()})
	}
	d.cluster.Invoked(call)
	d.env.Do(func() { d.client.Submit(&call.Request) })
	d.plan()
}

func (d *driver) next() (op Op) {
	switch {
	case len(d.list) > 0:
		op, d.list = d.list[0], d.list[1:]
	case d.closing > 0:
		d.closing--
		reads := min(d.config.Keys, closingReads)
		op = d.drawOp(d.closing < reads, d.closing)
	case d.prompt != 0:
		d.quota--
		op = d.drawOp(d.promptRead, d.rand.IntN(d.config.Keys))
		op.To, d.prompt = d.prompt, 0
	default:
		d.quota--
		op = d.drawOp(d.rand.Chance(d.config.Reads), d.rand.IntN(d.config.Keys))
		if d.rand.Chance(d.config.Roam) {
			op.To = sim.ID(1 + d.rand.IntN(d.cluster.Nodes))
		}
	}
	op.Client, op.At = d.env.ID(), d.sim.Now()
	if d.cluster.NewClient != nil {
		op.To = 0
	} else if op.To == 0 {
		op.To = d.server
	}
	return op
}

func (d *driver) drawOp(read bool, key int) Op {
	d.draw = Draw{Rand: &d.rand, ReadOnly: read, Key: keyName(key)}
	if !read {
		d.draw.Unique = uniqueValue(len(d.history) + 1)
	}
	if key < len(d.seen) {
		d.draw.Seen = d.seen[key]
	}
	return d.cluster.Service.Draw(&d.draw)
}

var firstKeys = []string{"x", "y", "z", "w"}

func keyName(key int) string {
	if key < len(firstKeys) {
		return firstKeys[key]
	}
	return "k" + strconv.Itoa(key)
}

var firstValues = func() (values [256]string) {
	for n := range values {
		values[n] = strconv.Itoa(n) + ";"
	}
	return values
}()

// uniqueValue ends in a mark, so that values appended to each other can be told apart.
func uniqueValue(n int) string {
	if n < len(firstValues) {
		return firstValues[n]
	}
	return strconv.Itoa(n) + ";"
}

func (d *driver) newCall(op Op) *Call {
	if len(d.calls) == 0 {
		d.calls = make([]Call, 8)
	}
	call := &d.calls[0]
	d.calls = d.calls[1:]
	d.stamp++
	call.Client, call.Seq, call.Op, call.driver = op.Client, uint64(len(d.places)+1), op, d
	call.callStamp, call.returnStamp = d.stamp, linear.Pending

	if cap(d.bytes) < 64 {
		d.bytes = make([]byte, 0, 512)
	}
	entry, readOnly, err := d.cluster.Service.Encode(appendEntryHeader(d.bytes, call.Client, call.Seq), &call.Op)
	if err != nil {
		panic("service " + d.cluster.Service.Name + " cannot encode an operation that it drew: " + err.Error())
	}
	d.bytes = entry[len(entry):]
	call.Entry, call.ReadOnly = slices.Clip(entry), readOnly
	call.Command = call.Entry[entryHeader:]
	return call
}

func (d *driver) complete(seq uint64, result []byte) {
	place := d.places[seq-1]
	call := d.history[place]
	if !call.Waiting() {
		return
	}
	d.stamp, d.served = d.stamp+1, true
	call.Result, call.returnStamp = string(result), d.stamp
	if key := slices.Index(firstKeys, call.Op.Key); key >= 0 {
		if d.seen == nil {
			d.seen = make([]string, len(firstKeys))
		}
		if d.seen[key] = call.Result; !call.ReadOnly && call.Result == call.Op.Expect {
			d.seen[key] = call.Op.Value
		}
	}
	d.end(trace.ReturnEvent, place)
}

func (d *driver) abandon(seq uint64) {
	place := d.places[seq-1]
	d.history[place].Abandoned = true
	d.sim.Reach("client gave up")
	if call := d.history[place]; d.calm { // Now the client is owed an answer, so it asks anew, as another operation.
		again := call.Op
		again.At, again.To = d.sim.Now()+moment, 0
		d.list, d.owed = slices.Insert(d.list, 0, again), call
	}
	d.end(trace.AbandonEvent, place)
}

func (d *driver) end(how trace.EventKind, place int32) {
	call := d.history[place]
	call.End = d.sim.Now()
	d.open--
	d.waiting--
	if d.sim.Tracing() {
		words := call.Op.String()
		if call.Returned() && (call.ReadOnly || call.Result != "" || call.Op.Do == "cas") {
			words += " → " + strconv.Quote(call.Result)
		}
		d.sim.Note(d.env, trace.Event{Kind: how, Nth: int(place), Text: words})
	}
	d.plan()
	d.cluster.Ended(call)
}
