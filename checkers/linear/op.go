package linear

import (
	"math"
	"strconv"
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
