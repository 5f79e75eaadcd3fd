package linear

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Kind says what an operation does.
type Kind uint8

// The kinds of operation.
const (
	Get     Kind = iota // returns the key's value in Result
	Put                 // replaces it with Value
	Append              // adds Value to its end
	CAS                 // replaces it with Value if it is Expect, and returns what it found in Result
	Acquire             // locks the key, which must be free
	Release             // frees the key, which must be locked
	Txn                 // performs Steps atomically
)

var kindNames = [...]string{"get", "put", "append", "cas", "acquire", "release", "txn"}

// String returns the kind's name in lower case.
func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return "kind " + strconv.Itoa(int(k))
	}
	return kindNames[k]
}

// Pending is the Return of an operation that never returned. It may take effect
// at any time after its call, or never, and its Result is ignored.
const Pending = math.MaxInt64

// Op is one operation of a history.
//
// Call and Return are stamps on one scale for all clients, with Call ≤ Return.
// An operation precedes another only if its Return is less than the other's
// Call, so stamp with a counter: equal stamps hide violations.
type Op struct {
	Client int
	Kind   Kind
	Failed bool // it did not and will not take effect, so a check leaves it out
	Key    string
	Value  string // written or appended
	Expect string // what a CAS expects
	Result string // what a Get returned or a CAS found; the CAS succeeded if that is Expect
	Call   int64
	Return int64
	Steps  []Op // of a Txn: gets and puts, whose own clients and stamps are ignored
}

// String describes the operation in words, such as `get x → "3"`, on one line
// and without control characters.
func (o Op) String() string { return KV.Describe(o) }

// A free lock holds "", so that locks work under [KV].
const free, locked = "", "locked"

// needs returns the value that the key must hold for o to take its step.
func (o *Op) needs(pending bool) (string, bool) {
	switch o.Kind {
	case Get:
		return o.Result, !pending
	case CAS:
		if pending {
			return o.Expect, true
		}
		return o.Result, true
	case Acquire:
		return free, true
	case Release:
		return locked, true
	default:
		return "", false
	}
}

// writes returns the value that o's step stores or appends.
func (o *Op) writes(pending bool) (string, bool) {
	switch o.Kind {
	case Put, Append:
		return o.Value, true
	case CAS:
		return o.Value, pending || o.Result == o.Expect
	case Acquire:
		return locked, true
	case Release:
		return free, true
	default:
		return "", false
	}
}

// accesses returns the steps of history[i] on single keys.
func accesses(history []Op, i int) []Op {
	if history[i].Kind == Txn {
		return history[i].Steps
	}
	return history[i : i+1]
}

// Model is a store of independent keys, each holding a string.
type Model struct {
	// Initial is the value of a key that was never written.
	Initial string
	// Literal says that values are already in a notation, such as nil or 3,
	// and are described without quotes.
	Literal bool
}

// KV is the model whose keys start as "".
var KV Model

// Describe is [Op.String] in the model's notation. Long values lose their middle.
func (m Model) Describe(o Op) string {
	switch {
	case o.Failed:
		return m.describe(&o, true) + " (failed)"
	case o.Return == Pending:
		return m.describe(&o, true) + " (no reply)"
	}
	return m.describe(&o, false)
}

func (m Model) describe(o *Op, pending bool) string {
	text := o.Kind.String()
	if o.Key != "" {
		text += " " + show(o.Key, true)
	}
	switch o.Kind {
	case Get:
		if !pending {
			text += " → " + m.show(o.Result)
		}
	case Put, Append:
		text += " " + m.show(o.Value)
	case CAS:
		text += fmt.Sprintf(" from %s to %s", m.show(o.Expect), m.show(o.Value))
		if !pending && o.Result != o.Expect {
			text += " → failed, found " + m.show(o.Result)
		}
	case Txn:
		steps := make([]string, len(o.Steps))
		for i := range o.Steps {
			steps[i] = m.describe(&o.Steps[i], pending)
		}
		text += " [" + strings.Join(steps, ", ") + "]"
	case Acquire, Release:
	}
	return text
}

func (m Model) show(value string) string { return show(value, m.Literal) }

// show makes text short and printable, quoting it unless it can stay bare.
func show(text string, bare bool) string {
	const head, tail = 24, 56
	if runes := []rune(text); len(runes) > head+tail+1 {
		text = string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
	}
	if bare && text != "" && !strings.ContainsFunc(text, unprintable) {
		return text
	}
	return strconv.Quote(text)
}

func unprintable(r rune) bool { return r == unicode.ReplacementChar || !unicode.IsPrint(r) }

// Processes numbers the operations as Jepsen does, so that those of one process
// never overlap. A client keeps its own number until it calls while an earlier
// operation is still open, and then goes on under a fresh one.
func Processes(history []Op) []int {
	order := make([]int, len(history))
	fresh := 0
	for i := range history {
		order[i] = i
		fresh = max(fresh, history[i].Client+1)
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(history[a].Call, history[b].Call) })
	processes := make([]int, len(history))
	latest := map[int]int{} // by client
	for _, i := range order {
		op := &history[i]
		before, known := latest[op.Client]
		switch {
		case !known && op.Client >= 0:
			processes[i] = op.Client
		case known && history[before].Return < op.Call:
			processes[i] = processes[before]
		default:
			processes[i] = fresh
			fresh++
		}
		latest[op.Client] = i
	}
	return processes
}
