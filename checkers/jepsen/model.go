package jepsen

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/internal/text"
)

// Model says what the entries of a history mean. Get one from [ModelNamed].
type Model struct {
	name  string
	kinds map[string]linear.Kind // by :f
	// locate returns an entry's key, and its value for that key.
	locate func(*entry) (string, value, error)
	// text turns a value into the string that a key holds.
	text func(value) (string, error)
	// casFinds says that the completion of a CAS tells what it found.
	casFinds bool
	checker  linear.Model
}

var (
	register      = linear.Model{Initial: "nil", Literal: true}
	registerKinds = map[string]linear.Kind{"read": linear.Get, "write": linear.Put, "cas": linear.CAS}
	stepKinds     = map[string]linear.Kind{"read": linear.Get, "r": linear.Get, "write": linear.Put, "w": linear.Put}
)

var models = []Model{
	{name: "cas-register", kinds: registerKinds, locate: noKey, text: value.canonical, checker: register},
	{name: "lin-kv", kinds: registerKinds, locate: keyInValue, text: value.canonical, checker: register},
	{
		name:   "kv",
		kinds:  map[string]linear.Kind{"get": linear.Get, "put": linear.Put, "append": linear.Append, "cas": linear.CAS},
		locate: keyInField, text: plainText, casFinds: true,
	},
	{name: "multi-register", kinds: map[string]linear.Kind{"txn": linear.Txn}, locate: noKey, text: value.canonical, checker: register},
	{name: "mutex", kinds: map[string]linear.Kind{"acquire": linear.Acquire, "release": linear.Release}, locate: noKey},
}

// ModelNames lists the names that [ModelNamed] takes.
func ModelNames() []string {
	names := make([]string, len(models))
	for i := range models {
		names[i] = models[i].name
	}
	return names
}

// ModelNamed returns one of the models in [ModelNames].
func ModelNamed(name string) (Model, error) {
	i := slices.Index(ModelNames(), strings.ToLower(name))
	if i < 0 {
		return Model{}, text.Unknown("model", name, ModelNames())
	}
	return models[i], nil
}

// StartingAt returns the model with another initial value for every key:
// the string itself for kv, and one value in EDN or JSON for registers.
func (m Model) StartingAt(initial string) (Model, error) {
	if m.text == nil {
		return Model{}, fmt.Errorf("a %s always starts free", m.name)
	}
	if !m.checker.Literal {
		m.checker.Initial = initial
		return m, nil
	}
	p := parser{src: initial}
	v, err := p.lone()
	if err != nil || p.more() {
		return Model{}, fmt.Errorf(`%q is not one value, such as 0, nil or "a"`, initial)
	}
	m.checker.Initial, err = m.text(v)
	return m, err
}

func noKey(e *entry) (string, value, error) {
	if !e.key.isNil() {
		return "", value{}, errors.New("the entry has a :key, which only the model kv reads")
	}
	return "", e.value, nil
}

func keyInValue(e *entry) (string, value, error) {
	if !e.value.isPair() {
		return "", value{}, fmt.Errorf("lin-kv needs a :value of [key value], found %s", e.value)
	}
	key, err := e.value.items[0].canonical()
	return key, e.value.items[1], err
}

func keyInField(e *entry) (string, value, error) {
	switch {
	case e.key.isNil():
		return "", value{}, errors.New("kv needs a :key in the entry")
	case e.key.kind == str:
		return e.key.text, e.value, nil
	default:
		key, err := e.key.canonical()
		return key, e.value, err
	}
}

// plainText reads a value of kv, where nil is the empty string.
func plainText(v value) (string, error) {
	switch {
	case v.isNil():
		return "", nil
	case v.kind == str:
		return v.text, nil
	case v.kind == atom:
		return v.canonical()
	default:
		return "", fmt.Errorf("the values of kv are strings, found %s", v)
	}
}

// kind returns the operation that an entry names.
func (m *Model) kind(e *entry) (linear.Kind, error) {
	kind, ok := m.kinds[e.f.name()]
	switch {
	case ok:
		return kind, nil
	case e.f.isNil():
		return 0, errors.New("the entry has no :f")
	default:
		return 0, fmt.Errorf("the model %s has no operation %s; it has %s", m.name, e.f, strings.Join(slices.Sorted(maps.Keys(m.kinds)), ", "))
	}
}

// invoke takes op's key and arguments from its invocation.
func (m *Model) invoke(op *linear.Op, e *entry) error {
	key, v, err := m.locate(e)
	if err != nil {
		return err
	}
	op.Key = key
	switch op.Kind {
	case linear.Get:
		if key == "" && v.isPair() && v.items[1].isNil() {
			return errors.New("this read names a key, as in [key nil]; use the model lin-kv")
		}
	case linear.Put, linear.Append:
		if v.kind == absent {
			return fmt.Errorf("%s has no :value", e.f)
		}
		op.Value, err = m.text(v)
	case linear.CAS:
		if !v.isPair() {
			return fmt.Errorf("cas needs [from to], found %s", v)
		}
		if op.Expect, err = m.text(v.items[0]); err == nil {
			op.Value, err = m.text(v.items[1])
		}
	case linear.Txn:
		op.Steps, err = m.steps(v)
	case linear.Acquire, linear.Release:
	}
	return err
}

// complete takes op's results from its :ok.
func (m *Model) complete(op *linear.Op, e *entry) error {
	op.Result = op.Expect
	if op.Kind == linear.Put && m.checker.Literal && op.Value == "nil" {
		// A client may choose what it writes, and Knossos then takes the value from the completion.
		if _, v, wrongShape := m.locate(e); wrongShape == nil {
			var err error
			op.Value, err = m.text(v)
			return err
		}
	}
	if op.Kind != linear.Get && op.Kind != linear.Txn && (op.Kind != linear.CAS || !m.casFinds) {
		return nil
	}
	key, v, err := m.locate(e)
	switch {
	case err != nil:
	case key != op.Key:
		err = fmt.Errorf("the completion is for key %q, but its invocation for %q", key, op.Key)
	case op.Kind == linear.Txn:
		err = m.completeSteps(op, v)
	case op.Kind == linear.CAS && v.isPair():
		op.Result, err = m.text(v.items[0])
	case op.Kind == linear.Get || v.kind != absent:
		op.Result, err = m.text(v)
	}
	return err
}

func (m *Model) completeSteps(op *linear.Op, v value) error {
	steps, err := m.steps(v)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(steps, op.Steps, func(a, b linear.Op) bool { return a.Kind == b.Kind && a.Key == b.Key }) {
		return errors.New("the completion has other steps than its invocation")
	}
	for i := range steps {
		op.Steps[i].Result = steps[i].Result
	}
	return nil
}

func (m *Model) steps(v value) ([]linear.Op, error) {
	const shape = "txn needs a list of [:read key value] and [:write key value], found %s"
	if v.kind != sequence {
		return nil, fmt.Errorf(shape, v)
	}
	steps := make([]linear.Op, len(v.items))
	for i, item := range v.items {
		if item.kind != sequence || len(item.items) != 3 {
			return nil, fmt.Errorf(shape, item)
		}
		kind, ok := stepKinds[item.items[0].name()]
		if !ok {
			return nil, fmt.Errorf(shape, item.items[0])
		}
		key, err := item.items[1].canonical()
		if err != nil {
			return nil, err
		}
		held, err := m.text(item.items[2])
		if err != nil {
			return nil, err
		}
		if steps[i] = (linear.Op{Kind: kind, Key: key}); kind == linear.Get {
			steps[i].Result = held
		} else {
			steps[i].Value = held
		}
	}
	return steps, nil
}
