package faults

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/text"
	"github.com/quorumsim/quorumsim/sim"
)

// MaxFaults is the most that a plan may hold.
const MaxFaults = 100_000

// A Fault is one line of a plan.
type Fault struct {
	// Then makes the fault wait until the one before it in the plan has fired. Without a trigger of its own
	// it follows that one, and aims at the same [That].
	Then bool `key:"then"`
	// At is when the fault starts or, if it has a trigger, when it begins to watch for it.
	At time.Duration `key:"at"`
	// When is the trigger: a kind of observation such as "leads" or "syncs", "sends TYPE", "receives TYPE", or a mark.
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
)

var keyNames = []string{"node", "side", "from", "to", "add", "remove", "learners", "message", "by", "every", "rate", "for"}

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

// Aims returns the fields that name nodes or clients, in the order of their keys.
func (f *Fault) Aims() [7]*Who {
	return [...]*Who{&f.Node, &f.Side, &f.From, &f.To, &f.Add, &f.Remove, &f.Learners}
}

func (f *Fault) keys() (keys Keys) {
	for i, who := range f.Aims() {
		if *who != "" {
			keys |= 1 << i
		}
	}
	for i, set := range [...]bool{
		f.Message != "" || f.Chance != 0 || f.Nth != 0 && f.When == "", f.By != 0, f.Every != 0, f.Rate != 0, f.For != 0,
	} {
		if set {
			keys |= KeyMessage << i
		}
	}
	return keys
}

// A Vocabulary is what the faults of one scenario can speak of.
type Vocabulary struct {
	Nodes, Clients int // Nodes includes spares
	Byzantine      sim.NodeSet
	Kinds          []*Kind // the target's own
	Lies           []Lie
	// Messages and Marks are those that the target declares. If it declares none, any name is taken.
	Messages, Marks []string
}

// Kind returns the kind of that name, or nil.
func (v *Vocabulary) Kind(name string) *Kind {
	for _, kinds := range [...][]*Kind{v.Kinds, Kinds} {
		for _, k := range kinds {
			if k.Name == name {
				return k
			}
		}
	}
	return nil
}

// AllKinds returns the built-in kinds, then the target's own.
func (v *Vocabulary) AllKinds() []*Kind { return slices.Concat(Kinds, v.Kinds) }

// KindNames returns the names of AllKinds.
func (v *Vocabulary) KindNames() (names []string) {
	for _, k := range v.AllKinds() {
		names = append(names, k.Name)
	}
	return names
}

// Validate reports what is wrong with a fault.
func (v *Vocabulary) Validate(f *Fault) error {
	kind := v.Kind(f.Do)
	if kind == nil {
		return text.Unknown("fault", f.Do, v.KindNames())
	}
	keys := f.keys()
	switch takes := kind.Needs | kind.Takes; {
	case keys&^takes != 0:
		return fmt.Errorf("%s takes no %s; it takes %s", f.Do, keys&^takes, takes)
	case kind.Needs&^keys == KeyBy:
		return fmt.Errorf("%s needs by, a time above 0s", f.Do)
	case kind.Needs&^keys != 0:
		return fmt.Errorf("%s needs %s", f.Do, kind.Needs&^keys)
	case max(f.At, f.After, f.By, f.Every) > sim.MaxTime:
		return errors.New("only for can be forever")
	case !f.Chance.IsChance():
		return fmt.Errorf("chance %s is not between 0%% and 100%%", f.Chance)
	case f.Rate <= -sim.Always:
		return fmt.Errorf("rate %s would stop the clock", f.Rate)
	}
	if hows := v.hows(kind); (f.How != "" || kind == lie) && !slices.Contains(hows, f.How) {
		return text.Unknown("way (how) to "+f.Do, f.How, hows)
	}
	for _, who := range f.Aims() {
		if *who == "" {
			continue
		}
		if err := v.validateWho(f, *who, who == &f.Side || who == &f.From || who == &f.To); err != nil {
			return err
		}
	}
	if kind.Byzantine {
		if honest := f.Node.Named() &^ v.Byzantine; honest != 0 || v.Byzantine == 0 {
			return fmt.Errorf("only a Byzantine node can %s; list %s under byzantine", f.Do, f.Node)
		}
	}
	if err := v.validateMessage(f.Message); err != nil {
		return err
	}
	return v.validateTrigger(f)
}

func (v *Vocabulary) hows(kind *Kind) []string {
	if kind != lie {
		return kind.Hows
	}
	var names []string
	for _, l := range v.Lies {
		names = append(names, l.Name)
	}
	return names
}

func (v *Vocabulary) validateMessage(name string) error {
	if name != "" && len(v.Messages) > 0 && !slices.Contains(v.Messages, name) {
		return text.Unknown("message type", name, v.Messages)
	}
	return nil
}

// Respell gives the names in a fault, which a person may have typed in any letter case, their declared case.
func (v *Vocabulary) Respell(f *Fault) {
	if f.Do = text.Spelling(f.Do, v.KindNames()); v.Kind(f.Do) != nil {
		f.How = text.Spelling(f.How, v.hows(v.Kind(f.Do)))
	}
	aims := f.Aims()
	for _, who := range append(aims[:], &f.On) {
		*who = Who(strings.ToLower(strings.ReplaceAll(string(*who), " ", "")))
	}
	f.Message, f.When = text.Spelling(f.Message, v.Messages), text.Spelling(f.When, v.Marks)
	verb, message, _ := strings.Cut(f.When, " ")
	if kind, _ := parseTrigger(strings.ToLower(f.When)); kind != sim.Marks || strings.EqualFold(f.When, kind.String()) {
		f.When = strings.TrimSpace(strings.ToLower(verb) + " " + text.Spelling(message, v.Messages))
	}
}
