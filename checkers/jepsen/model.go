package jepsen

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/internal/base/text"
)

// Model says what the entries of a history mean. Get one from [ModelNamed].
type Model struct {
	name  string
	kinds map[string]linear.Kind // by :f
	// locate returns an entry's key, and its value for that key.
	locate func(*decoder, *entry) (string, value, error)
	// text turns a value into the string that a key holds. A lock has no values.
	text func(*decoder, value) (string, error)
	// casFinds says that the completion of a CAS may tell what it found instead.
	casFinds bool
	checker  linear.Model
	choices  choices
}

var (
	register      = linear.Model{Initial: "nil", Literal: true}
	registerKinds = map[string]linear.Kind{"read": linear.Get, "write": linear.Put, "cas": linear.CAS}
	kvKinds       = map[string]linear.Kind{"get": linear.Get, "put": linear.Put, "append": linear.Append, "cas": linear.CAS}
	txnKinds      = map[string]linear.Kind{"txn": linear.Txn}
	lockKinds     = map[string]linear.Kind{"acquire": linear.Acquire, "release": linear.Release}
)

var (
	casRegister = Model{name: "cas-register", kinds: registerKinds, locate: noKey, text: (*decoder).canonical, checker: register}
	linKV       = Model{name: "lin-kv", kinds: registerKinds, locate: keyInValue, text: (*decoder).canonical, checker: register}
)

var models = []Model{
	casRegister,
	linKV,
	{name: "kv", kinds: kvKinds, locate: keyInField, text: (*decoder).plainText, casFinds: true},
	{name: "multi-register", kinds: txnKinds, locate: keyBeforeSteps, text: (*decoder).canonical, checker: register},
	{name: "mutex", kinds: lockKinds, locate: lockName},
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
	m.choices.initial = true
	if !m.checker.Literal {
		m.checker.Initial = initial
		return m, nil
	}
	p := parser{src: initial}
	v, err := p.lone()
	if err != nil || p.more() {
		return Model{}, fmt.Errorf(`%q is not one value, such as 0, nil or "a"`, initial)
	}
	m.checker.Initial, err = new(speller).canonical(v)
	return m, err
}

// kind returns the operation that an entry names.
func (m *Model) kind(e *entry) (linear.Kind, error) {
	kind, ok := m.kinds[e.f.name()]
	switch {
	case ok:
		return kind, nil
	case m.kinds["txn"] != linear.Txn && isTransaction(e):
		return 0, errTransactions
	case e.f.isNil():
		return 0, errors.New("the entry has no :f")
	default:
		names := slices.Sorted(maps.Keys(m.kinds))
		return 0, fmt.Errorf("the model %s has no operation %s; it has %s", m.name, e.f, strings.Join(names, ", "))
	}
}
