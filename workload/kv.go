package workload

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/sim"
)

// KV is a key-value store of strings, whose keys start empty. A get returns the value; a put and an append
// return nothing; a cas returns the value that it found, and has succeeded if that is what it expected.
// Drawn values are unique, which lets histories be checked in linear time.
//
// A copy with other fields is checked in the same way, unless it is given a Model. Values that repeat take a search.
var KV = &Service{
	Name: "kv", Doc: "get, put, append and cas on string keys",
	New: func() Machine { return new(kvMachine) }, Draw: drawKV, Encode: encodeKV, keyValue: true,
}

// Registers is [KV] with only get and put, for a protocol such as ABD that cannot read and write in one step.
var Registers = &Service{
	Name: "registers", Doc: "get and put on string keys",
	New: KV.New, Draw: drawRegisters, Encode: encodeRegisters, keyValue: true,
}

const (
	get = iota
	put
	appendTo
	cas
)

var kvVerbs = []string{get: "get", put: "put", appendTo: "append", cas: "cas"}

func drawKV(d *Draw) Op {
	if d.ReadOnly {
		return Op{Do: "get", Key: d.Key}
	}
	op := Op{Do: sim.Pick(d.Rand, "put", "put", "append", "append", "cas"), Key: d.Key, Value: d.Unique}
	if op.Do == "cas" {
		op.Expect = d.Seen
	}
	return op
}

func drawRegisters(d *Draw) Op {
	if d.ReadOnly {
		return Op{Do: "get", Key: d.Key}
	}
	return Op{Do: "put", Key: d.Key, Value: d.Unique}
}

func encodeRegisters(buffer []byte, op *Op) ([]byte, bool, error) {
	if verbs := kvVerbs[:put+1]; !slices.Contains(verbs, op.Do) {
		return nil, false, text.Unknown("operation", op.Do, verbs)
	}
	return encodeKV(buffer, op)
}

func encodeKV(buffer []byte, op *Op) ([]byte, bool, error) {
	verb := slices.Index(kvVerbs, op.Do)
	switch {
	case verb < 0:
		return nil, false, text.Unknown("operation", op.Do, kvVerbs)
	case verb == get && op.Value != "", verb != cas && op.Expect != "":
		return nil, false, fmt.Errorf("%s takes no such value: get takes a key, put and append a value too, and only cas an expect", op.Do)
	}
	buffer = appendField(appendField(append(buffer, byte(verb)), op.Key), op.Expect)
	return append(buffer, op.Value...), verb == get, nil
}

func appendField[T string | []byte](buffer []byte, field T) []byte {
	return append(binary.AppendUvarint(buffer, uint64(len(field))), field...)
}

// cutField undoes appendField. The field's capacity is clipped, so appending to it copies it.
func cutField(data []byte) (field, rest []byte, ok bool) {
	length, n := binary.Uvarint(data)
	if n <= 0 || length > uint64(len(data)-n) {
		return nil, nil, false
	}
	end := n + int(length)
	return data[n:end:end], data[end:], true
}

// kvMachine keeps its keys sorted. A value only ever grows in place, so results can share its memory.
type kvMachine struct {
	cells  []cell
	first  [2]cell
	digest uint64 // the sum of the cells' hashes
}

type cell struct {
	key, value []byte
	hash       uint64
}

func (m *kvMachine) find(key []byte) (int, bool) {
	low, high := 0, len(m.cells)
	for low < high { // By hand: the generic search copies each cell, and this is the machine's hot spot.
		middle := (low + high) / 2
		switch order := bytes.Compare(m.cells[middle].key, key); {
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
	if len(command) > 0 {
		key, _, _ := cutField(command[1:])
		if i, found := m.find(key); found {
			return slices.Clip(m.cells[i].value)
		}
	}
	return nil
}

func (m *kvMachine) Apply(command []byte) []byte {
	if len(command) == 0 || command[0] == get || command[0] > cas {
		return m.Query(command)
	}
	key, rest, _ := cutField(command[1:])
	expect, value, ok := cutField(rest)
	if !ok {
		return nil
	}
	c := m.cell(key)
	var found []byte
	switch command[0] {
	case appendTo:
		value = append(c.value, value...)
	case cas:
		if found = slices.Clip(c.value); !bytes.Equal(found, expect) {
			return found
		}
		fallthrough
	default:
		value = slices.Clip(value)
	}
	m.set(c, value)
	return found
}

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

func (m *kvMachine) set(c *cell, value []byte) {
	m.digest -= c.hash
	c.value, c.hash = value, 0
	if len(value) > 0 {
		c.hash = sim.Mix(sim.Hash(c.key), sim.Hash(value))
	}
	m.digest += c.hash
}

func (m *kvMachine) Digest() uint64 { return m.digest }

func (m *kvMachine) Snapshot() []byte {
	size := 0
	for _, c := range m.cells {
		size += len(c.key) + len(c.value) + 4
	}
	snapshot := make([]byte, 0, size)
	for _, c := range m.cells {
		if len(c.value) > 0 {
			snapshot = appendField(appendField(snapshot, c.key), c.value)
		}
	}
	return snapshot
}

var errSnapshot = errors.New("the snapshot is damaged")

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
