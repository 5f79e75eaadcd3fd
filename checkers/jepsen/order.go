package jepsen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

// The fields that claim an order of their own, beside that of the file.
const (
	timeClock = iota
	indexClock
)

var clockNames = [...]string{timeClock: "time", indexClock: "index"}

// instant is a reading of a clock. A float would round nanoseconds since 1970.
type instant struct {
	whole      int64
	billionths int32
	known      bool
}

func (a instant) compare(b instant) int {
	return cmp.Or(cmp.Compare(a.whole, b.whole), cmp.Compare(a.billionths, b.billionths))
}

var timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02 15:04:05Z07:00", time.DateTime, time.TimeOnly}

// instantOf reads a number, in quotes or not, or a date and time.
func instantOf(v value) instant {
	if v.kind == tagged {
		v = v.items[0]
	}
	whole, err := strconv.ParseInt(v.text, 10, 64)
	if err == nil {
		return instant{whole: whole, known: true}
	}
	exact, err := number(v.text)
	if err == nil {
		return decimalInstant(exact)
	}
	for _, layout := range timeLayouts {
		at, err := time.Parse(layout, v.text)
		if err == nil {
			return instant{whole: at.Unix(), billionths: int32(at.Nanosecond()), known: true}
		}
	}
	return instant{}
}

func decimalInstant(exact string) instant {
	digits, fraction, _ := strings.Cut(exact, ".")
	whole, err := strconv.ParseInt(digits, 10, 64)
	const padding = "000000000"
	billionths, _ := strconv.Atoi((fraction + padding)[:len(padding)]) // number leaves only digits there
	if exact[0] == '-' {
		billionths = -billionths
	}
	return instant{whole: whole, billionths: int32(billionths), known: err == nil}
}

// clock is what one field says about the order of the entries.
type clock struct {
	name     string
	readings []instant // by position in the file
	latest   instant
	latestAt int // its line
	// The first line whose reading is below an earlier one, and the line of that one.
	backAt, backFrom int
	unreadableAt     int
}

func (c *clock) record(v value, position int64, line int) {
	if v.isNil() {
		return
	}
	now := instantOf(v)
	switch {
	case !now.known:
		c.unreadableAt = cmp.Or(c.unreadableAt, line)
		return
	case !c.latest.known || now.compare(c.latest) >= 0:
		c.latest = now
		c.latestAt = line
	case c.backAt == 0:
		c.backAt = line
		c.backFrom = c.latestAt
	}
	for int64(len(c.readings)) < position {
		c.readings = appendDoubling(c.readings, instant{})
	}
	c.readings = appendDoubling(c.readings, now)
}

func (c *clock) at(position int64) instant {
	if position >= int64(len(c.readings)) {
		return instant{}
	}
	return c.readings[position]
}

// places reports whether the clock gives op a span: readings for its entries, the later one last.
func (c *clock) places(op linear.Op) bool {
	call, ret := c.at(op.Call), c.at(op.Return)
	return call.known && (op.Return == linear.Pending || ret.known && ret.compare(call) >= 0)
}

// restamp returns ops, whose stamps are positions in the file, in the order of the clock. Equal
// readings keep the order of the file. Where a reading is missing, or an operation ends before it begins,
// its span reaches to the start or to the end of the history.
func (c *clock) restamp(ops []linear.Op) []linear.Op {
	type event struct {
		at    instant
		stamp *int64
	}
	ops = slices.Clone(ops)
	events := make([]event, 0, 2*len(ops))
	for i := range ops {
		op := &ops[i]
		call, ret := c.at(op.Call), c.at(op.Return)
		trusted := !call.known || !ret.known || ret.compare(call) >= 0
		if call.known && trusted {
			events = append(events, event{call, &op.Call})
		} else {
			op.Call = 0
		}
		if ret.known && trusted {
			events = append(events, event{ret, &op.Return})
		} else {
			op.Return = max(op.Return, linear.Pending-1) // If it has returned, it must still take effect.
		}
	}
	slices.SortFunc(events, func(a, b event) int {
		if a.at != b.at {
			return a.at.compare(b.at)
		}
		return cmp.Compare(*a.stamp, *b.stamp)
	})
	for rank, e := range events {
		*e.stamp = int64(rank) + 1
	}
	return ops
}

// followChosenClock orders the history by the clock that its model names, if any.
func (h *History) followChosenClock() error {
	chosen := slices.Index(clockNames[:], h.decoder.model.choices.order)
	if chosen < 0 {
		return nil
	}
	c := &h.clocks[chosen]
	for i, op := range h.filed {
		if !c.places(op) {
			return h.errorAt(h.Lines[i].Call,
				fmt.Errorf("--order %s needs a :%[1]s for this invocation, and one that is no earlier for its :ok", c.name))
		}
	}
	h.Ops = c.restamp(h.filed)
	return nil
}

// compareOrders returns the result in the order of the file, unless a clock that disagrees with the file leads to another verdict.
func (h *History) compareOrders(filed linear.Result, budget int) (linear.Result, error) {
	if h.decoder.model.choices.order != "" || filed.Verdict == linear.Unknown {
		return filed, nil
	}
	for i := range h.clocks {
		c := &h.clocks[i]
		// A clock cannot speak against a witness that it cannot place.
		if c.backAt == 0 || slices.ContainsFunc(filed.Witness, func(op int) bool { return !c.places(h.filed[op]) }) {
			continue
		}
		other := linear.Check(h.Model, c.restamp(h.filed), budget)
		switch other.Verdict {
		case filed.Verdict:
		case linear.Unknown:
			other.Reason = fmt.Sprintf("the verdict is %s with --order file, but by :%s %s", filed.Verdict, c.name, other.Reason)
			return other, nil
		default:
			return linear.Result{}, h.errorAt(c.backAt, fmt.Errorf(
				"the :%s here is earlier than that on line %d, and the verdict depends on which order is true: "+
					"%s by the file's, %s by that of :%[1]s; choose with --order file or --order %[1]s",
				c.name, c.backFrom, filed.Verdict, other.Verdict))
		}
	}
	return filed, nil
}
