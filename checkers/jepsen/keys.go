package jepsen

import (
	"errors"
	"fmt"
)

// The functions here find the key of an entry, each for one model. Jepsen makes
// independent copies of any model by wrapping each value as [key value].

func noKey(_ *decoder, e *entry) (string, value, error) {
	switch {
	case !e.key.isNil():
		return "", value{}, errors.New("the entry has a :key, which only the models kv and mutex read")
	case e.value.isPair() && e.value.items[1].isNil() && e.f.name() == "read" && e.outcome.name() == "invoke":
		return "", value{}, errors.New("this read names a key, as in [key nil]; use the model lin-kv")
	default:
		return "", e.value, nil
	}
}

func keyInValue(d *decoder, e *entry) (string, value, error) {
	if !e.value.isPair() {
		return "", value{}, fmt.Errorf("lin-kv needs a :value of [key value], found %s", e.value)
	}
	return d.unwrap(e)
}

// unwrap splits a value of [key value]. A :key beside it must be the same.
func (d *decoder) unwrap(e *entry) (string, value, error) {
	key, err := d.canonical(e.value.items[0])
	if err != nil || e.key.isNil() {
		return key, e.value.items[1], err
	}
	field, err := d.canonical(e.key)
	if err == nil && field != key {
		err = fmt.Errorf("the entry has the :key %s, but its :value names the key %s", excerpt(field), excerpt(key))
	}
	return key, e.value.items[1], err
}

func keyInField(d *decoder, e *entry) (string, value, error) {
	if e.key.isNil() {
		return "", value{}, errors.New("kv needs a :key in the entry")
	}
	key, err := d.keys.plain(e.key, &d.speller)
	return key, e.value, err
}

// keyBeforeSteps tells [key steps] from two steps, of which each starts with a name.
func keyBeforeSteps(d *decoder, e *entry) (string, value, error) {
	if e.value.isPair() && e.value.items[1].kind == sequence && !isStep(e.value.items[0]) && !isStep(e.value.items[1]) {
		return d.unwrap(e)
	}
	return noKey(d, e)
}

// lockName reads a lock's name. Knossos ignores the value of a single mutex, so that may be anything, such as its owner.
func lockName(d *decoder, e *entry) (string, value, error) {
	choice := d.model.choices.locks
	v := e.value
	d.lockValues = d.lockValues || !v.isNil()
	switch {
	case choice == oneLock:
		return "", v, nil
	case choice == lockIsValue && !v.isNil():
		name, err := d.canonical(v)
		return name, v, err
	case !e.key.isNil() && !v.isPair():
		name, err := d.canonical(e.key)
		return name, v, err
	case !v.isPair():
		return "", v, nil
	case choice == lockInPair || v.items[1].isNil() || d.namedLocks:
		return d.unwrap(e)
	case e.outcome.name() == "invoke":
		return "", v, errors.New("a pair other than [name nil] may or may not name a lock; choose with --locks pair or --locks one")
	default:
		return "", v, nil
	}
}
