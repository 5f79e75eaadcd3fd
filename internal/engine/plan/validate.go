package plan

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// MaxNames is the most names and roles in one Who: well above every node, twin and client.
const MaxNames = 2000

// ErrTooManyNames is the error for more.
var ErrTooManyNames = fmt.Errorf("a list has at most %s names and roles", text.Number(MaxNames))

var roles = []string{"leader", "former", "follower", "outsider", "that", "peer", "others", "all", "clients"}

// Validate reports what is wrong with a fault.
func (v *Vocabulary) Validate(f *faults.Fault) error {
	kind := v.Kind(f.Do)
	if kind == nil {
		return text.Unknown("fault", f.Do, v.KindNames())
	}
	keys := keysOf(f)
	switch takes := kind.Needs | kind.Takes; {
	case keys&^takes != 0:
		return fmt.Errorf("%s takes no %s; it takes %s", f.Do, keys&^takes, takes)
	case kind.Needs&^keys == faults.KeyBy:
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
	if err := v.validateHow(f, kind); err != nil {
		return err
	}
	for _, who := range Aims(f) {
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
	if err := v.validatePath(f.Path); err != nil {
		return err
	}
	return v.validateTrigger(f)
}

func (v *Vocabulary) validatePath(pattern string) error {
	if pattern == "" {
		return nil
	}
	_, err := path.Match(pattern, "")
	switch {
	case !v.Processes:
		return errors.New("only whole programs have files for a path to name")
	case err != nil || path.IsAbs(pattern):
		return fmt.Errorf("%.60q is not a pattern of paths from the node's folder, such as data/wal or *.db", pattern)
	}
	return nil
}

func (v *Vocabulary) validateHow(f *faults.Fault, kind *faults.Kind) error {
	if f.How == "" && kind != Lie {
		return nil
	}
	hows := v.hows(kind)
	switch {
	case kind == Lie && hows == nil:
		return errors.New("the target has no lies to tell")
	case f.How == "":
		return fmt.Errorf("lie needs how, one of: %s", strings.Join(hows, ", "))
	case !slices.Contains(hows, f.How):
		return text.Unknown("way (how) to "+f.Do, f.How, hows)
	}
	return nil
}

func (v *Vocabulary) hows(kind *faults.Kind) []string {
	if kind != Lie {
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

func (v *Vocabulary) validateWho(f *faults.Fault, who faults.Who, clientsToo bool) error {
	switch who {
	case "", faults.Leader, faults.Former, faults.Follower, faults.Outsider, faults.Others, faults.All:
		return nil // These fit anywhere, and every run has many.
	case faults.That, faults.Peer:
		if f.Cued() {
			return nil
		}
	}
	if len(who) >= MaxNames && strings.Count(string(who), ",") >= MaxNames {
		return ErrTooManyNames
	}
	for term := range who.Terms() {
		switch id, twin := term.Split(); {
		case id == 0 && !slices.Contains(roles, string(term)):
			return text.Unknown("node or role", string(term), append([]string{"n1"}, roles...))
		case (id.IsClient() || term == faults.Clients) && !clientsToo:
			return fmt.Errorf("%s needs a node there, not %s", f.Do, term)
		case id.IsClient() && id.Client() > v.Clients:
			return fmt.Errorf("there is no %s: the clients are c1 to c%d", term, v.Clients)
		case !id.IsClient() && int(id) > v.Nodes:
			return fmt.Errorf("there is no %s: the nodes are n1 to n%d", term, v.Nodes)
		case twin != "" && !v.Byzantine.Has(id):
			return fmt.Errorf("there is no %s: only a Byzantine node has a twin", term)
		case (term == faults.That || term == faults.Peer) && !f.Cued():
			return fmt.Errorf("%s needs a trigger (when) to refer to", term)
		}
	}
	return nil
}

func (v *Vocabulary) validateTrigger(f *faults.Fault) error {
	if f.When == "" {
		if f.On != "" || f.After != 0 && !f.Then || f.Times != 0 {
			return errors.New("on, after and times need a trigger (when)")
		}
		return nil
	}
	for term := range f.On.Terms() {
		if id, _ := term.Split(); id == 0 && term != faults.Leader && term != faults.Follower {
			return errors.New("on takes nodes, leader or follower")
		}
	}
	if err := v.validateWho(f, f.On, false); err != nil {
		return err
	}
	kind, name := v.parseTrigger(f.When)
	switch {
	case isOfMessages(kind):
		return v.validateMessage(name)
	case kind == trace.Logs:
		return nil
	case kind != trace.Marks:
		return v.validatePath(name)
	}
	if name == "" || len(v.Marks) == 0 || slices.Contains(v.Marks, name) {
		return nil
	}
	valid := slices.Clone(v.Marks)
	for kind := trace.Enters; kind <= v.lastTrigger(); kind++ {
		valid = append(valid, kind.String())
	}
	return text.Unknown("trigger", name, valid)
}

// keysOf returns the parameters that a fault has been given.
func keysOf(f *faults.Fault) (keys faults.Keys) {
	for i, who := range Aims(f) {
		if *who != "" {
			keys |= faults.KeyNode << i
		}
	}
	given := func(key faults.Keys, set bool) {
		if set {
			keys |= key
		}
	}
	countsMessages := f.Nth != 0 && f.When == ""
	given(faults.KeyMessage, f.Message != "" || f.Chance != 0 || countsMessages)
	given(faults.KeyBy, f.By != 0)
	given(faults.KeyEvery, f.Every != 0)
	given(faults.KeyRate, f.Rate != 0)
	given(faults.KeyFor, f.For != 0)
	given(faults.KeyPath, f.Path != "")
	return keys
}
