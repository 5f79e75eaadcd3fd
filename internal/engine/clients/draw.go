package clients

import (
	"slices"
	"strconv"
	"time"

	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A prompt is a fault's wish for a client's next operation.
type prompt struct {
	to   sim.ID // zero if there is none
	read bool
}

// drawPause returns how long the client thinks before its next operation.
// Until it is first served it is in a hurry, so that even a short run has something to check.
func (d *driver) drawPause() time.Duration {
	think := d.config.Think
	if !d.served {
		think.Max = max(think.Min, min(think.Max, d.config.Timeout/2))
	}
	return d.rand.Between(think.Min, think.Max)
}

func (d *driver) drawNext() workload.Op {
	d.quota--
	if d.prompt.to != 0 {
		op := d.drawOp(d.prompt.read, d.rand.IntN(d.config.Keys))
		op.To = d.prompt.to
		d.prompt = prompt{}
		return op
	}
	read := d.rand.Chance(d.config.Reads)
	op := d.drawOp(read, d.rand.IntN(d.config.Keys))
	if d.rand.Chance(d.config.Roam) {
		op.To = sim.ID(1 + d.rand.IntN(d.cluster.Nodes))
	}
	return op
}

// drawClosing returns a write, and then a read of each of the first keys, counting down.
func (d *driver) drawClosing() workload.Op {
	d.closing--
	key := d.closing
	return d.drawOp(key < d.keysToRead(), key)
}

func (d *driver) drawOp(read bool, key int) workload.Op {
	d.draw = workload.Draw{Rand: &d.rand, ReadOnly: read, Key: keyName(key)}
	if !read {
		d.draw.Unique = uniqueValue(len(d.history.calls) + 1)
	}
	if key < len(d.seen) {
		d.draw.Seen = d.seen[key]
	}
	return d.cluster.Service.Draw(&d.draw)
}

// remember notes what an operation that has returned says of its key, so that a later cas is likely to succeed.
func (d *driver) remember(call *workload.Call) {
	key := slices.Index(firstKeys[:], call.Op.Key)
	if key < 0 {
		return
	}
	wrote := !call.ReadOnly && call.Result == call.Op.Expect
	if wrote {
		d.seen[key] = call.Op.Value
	} else {
		d.seen[key] = call.Result
	}
}

var firstKeys = [...]string{"x", "y", "z", "w"}

func keyName(key int) string {
	if key < len(firstKeys) {
		return firstKeys[key]
	}
	return "k" + strconv.Itoa(key)
}

// firstValues spares a short run from allocating its values.
var firstValues = func() (values [256]string) {
	for n := range values {
		values[n] = formatValue(n)
	}
	return values
}()

func uniqueValue(n int) string {
	if n < len(firstValues) {
		return firstValues[n]
	}
	return formatValue(n)
}

// formatValue ends a value in a delimiter, so that values appended to each other can be told apart.
func formatValue(n int) string { return strconv.Itoa(n) + ";" }
