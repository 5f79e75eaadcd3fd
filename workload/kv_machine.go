package workload

import (
	"bytes"
	"slices"

	"github.com/quorumsim/quorumsim/sim"
)

// kvMachine keeps its keys sorted. A value only ever grows in place, so results can share its memory.
type kvMachine struct {
	cells  []cell
	first  [2]cell // where the cells lie while they are few, which spares most runs an allocation
	digest uint64  // the sum of the cells' hashes
}

type cell struct {
	key, value []byte
	hash       uint64
}

// find is a binary search. That of package slices would copy each cell, and this is the machine's hot spot.
func (m *kvMachine) find(key []byte) (int, bool) {
	low, high := 0, len(m.cells)
	for low < high {
		middle := (low + high) / 2
		order := bytes.Compare(m.cells[middle].key, key)
		switch {
		case order == 0:
			return middle, true
		case order < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	return low, false
}

func (m *kvMachine) Query(command []byte) []byte {
	if len(command) == 0 {
		return nil
	}
	key, _, _ := cutField(command[1:])
	i, found := m.find(key)
	if !found {
		return nil
	}
	return slices.Clip(m.cells[i].value)
}

func (m *kvMachine) Apply(encoded []byte) []byte {
	if len(encoded) == 0 || encoded[0] == get || encoded[0] > cas {
		return m.Query(encoded)
	}
	command, ok := parseKV(encoded)
	if !ok {
		return nil
	}
	c := m.cell(command.key)
	switch command.verb {
	case put:
		m.set(c, command.value)
	case appendTo:
		m.set(c, append(c.value, command.value...))
	case cas:
		found := slices.Clip(c.value)
		if bytes.Equal(found, command.expect) {
			m.set(c, command.value)
		}
		return found
	}
	return nil
}

// cell returns the cell of a key, which it adds if need be.
func (m *kvMachine) cell(key []byte) *cell {
	i, found := m.find(key)
	if !found {
		if m.cells == nil {
			m.cells = m.first[:0]
		}
		m.cells = slices.Insert(m.cells, i, cell{key: key})
	}
	return &m.cells[i]
}

// set stores a value. An empty one adds nothing to the digest, since it is as if the key was never written.
func (m *kvMachine) set(c *cell, value []byte) {
	m.digest -= c.hash
	c.value = value
	c.hash = 0
	if len(value) > 0 {
		c.hash = sim.Mix(sim.Hash(c.key), sim.Hash(value))
	}
	m.digest += c.hash
}

func (m *kvMachine) Digest() uint64 { return m.digest }

func (m *kvMachine) Snapshot() []byte {
	const usualLengths = 4 // the bytes that the lengths of a key and its value take
	size := 0
	for _, c := range m.cells {
		size += len(c.key) + len(c.value) + usualLengths
	}
	snapshot := make([]byte, 0, size)
	for _, c := range m.cells {
		if len(c.value) > 0 {
			snapshot = appendField(snapshot, c.key)
			snapshot = appendField(snapshot, c.value)
		}
	}
	return snapshot
}

func (m *kvMachine) Restore(snapshot []byte) error {
	restored := kvMachine{cells: make([]cell, 0, len(m.cells))}
	for len(snapshot) > 0 {
		key, rest, _ := cutField(snapshot)
		value, rest, ok := cutField(rest)
		if !ok {
			return errSnapshot
		}
		restored.set(restored.cell(key), value)
		snapshot = rest
	}
	*m = restored
	return nil
}
