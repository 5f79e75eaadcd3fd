package faults

import (
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// A Fault is one line of a plan.
type Fault struct {
	// Then makes the fault wait until the one before it in the plan has fired. Without a trigger of its own
	// it follows that one, and aims at the same [That].
	Then bool `key:"then"`
	// At is when the fault starts or, if it has a trigger, when it begins to watch for it.
	At time.Duration `key:"at"`
	// When is the trigger: a kind of observation such as "leads" or "syncs", "sends TYPE", "receives TYPE", or a mark.
	// For a whole program it can also be "sending TYPE", "logs TEXT", or "writes", "syncs", "synced", "renames" or "renamed" and a Path.
	When string `key:"when" zero:"name a trigger, or leave it out to go by the clock"`
	// On names the nodes whose observations count, if not all do.
	On Who `key:"on" zero:"nothing could trigger the fault; leave it out for any node"`
	// Times makes the fault fire on so many observations in a row, if more than one.
	Times int `key:"times" zero:"the fault would never fire; leave it out for once"`
	// After is the wait after the trigger, or after the fault before. With none, it falls between two effects of one handler.
	After time.Duration `key:"after"`

	Do      string `key:"do"`
	How     string `key:"how"`
	Node    Who    `key:"node" zero:"the fault would hit nobody"`
	Side    Who    `key:"side" zero:"a side needs somebody on it"`
	From    Who    `key:"from" zero:"no message would match; write all, or leave it out, for every sender"`
	To      Who    `key:"to" zero:"no message would match; write all, or leave it out, for every receiver"`
	Message string `key:"message" zero:"no message would match; leave it out for every type"`
	// Nth counts the trigger's observations from 1 or, without a trigger, the messages that match.
	Nth int `key:"nth" zero:"it counts from 1"`
	// Chance is the share of matching messages: zero for all, and [sim.Never] for none.
	Chance sim.Ratio `key:"chance,explicit"`

	Add      Who `key:"add"`
	Remove   Who `key:"remove"`
	Learners Who `key:"learners"`

	// Path is a pattern for the files that a disk fault concerns, if the nodes are whole programs.
	Path string `key:"path" zero:"no file would match; leave it out for the whole disk"`

	By    time.Duration `key:"by"`
	Every time.Duration `key:"every" zero:"time would stand still; give at least 1us"`
	Rate  sim.Ratio     `key:"rate" zero:"the clock would not drift; 10% is a tenth fast, and -10% a tenth slow"`
	// For is how long it lasts. Zero is until the calm phase, which ends every fault that is not for [sim.Forever].
	For time.Duration `key:"for" zero:"the fault would end as it begins; give at least 1us, or leave it out to last until the calm phase"`
}

// Keys is a set of the parameters of a fault.
type Keys uint16

// The parameters that differ from kind to kind.
const (
	KeyNode Keys = 1 << iota
	KeySide
	KeyFrom
	KeyTo
	KeyAdd
	KeyRemove
	KeyLearners
	KeyMessage // and nth, and chance
	KeyBy
	KeyEvery
	KeyRate
	KeyFor
	KeyPath
)

var keyNames = []string{"node", "side", "from", "to", "add", "remove", "learners", "message", "by", "every", "rate", "for", "path"}

// String returns the keys as a scenario file spells them.
func (k Keys) String() string {
	var names []string
	for i, name := range keyNames {
		if k>>i&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

// Cued reports whether the fault starts on something that happens, and so can speak of [That].
func (f *Fault) Cued() bool { return f.When != "" || f.Then }
