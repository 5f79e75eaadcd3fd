package workload

import (
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/sim"
)

// KV is a key-value store of strings, whose keys start empty. A get returns the value; a put and an append
// return nothing; a cas returns the value that it found, and has succeeded if that is what it expected.
// Drawn values are unique, which lets histories be checked in linear time.
//
// Its Check suits any service of such operations, also one with another machine. Values that repeat take a search.
var KV = &Service{
	Name:   "kv",
	Doc:    "get, put, append and cas on string keys",
	New:    func() Machine { return new(kvMachine) },
	Draw:   drawKV,
	Encode: encodeKV,
	Check:  kvCheck,
}

// Registers is [KV] with only get and put, for a protocol such as ABD that cannot read and write in one step.
var Registers = &Service{
	Name:   "registers",
	Doc:    "get and put on string keys",
	New:    KV.New,
	Draw:   drawRegisters,
	Encode: encodeRegisters,
	Check:  kvCheck,
}

// The verbs, with which a command begins.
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
	verbs := []string{kvVerbs[get], kvVerbs[put]}
	if !slices.Contains(verbs, op.Do) {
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
	buffer = append(buffer, byte(verb))
	buffer = appendField(buffer, op.Key)
	buffer = appendField(buffer, op.Expect)
	return append(buffer, op.Value...), verb == get, nil
}

// A kvCommand is what encodeKV wrote. Its fields share the command's memory, and appending to one copies it.
type kvCommand struct {
	verb               byte
	key, expect, value []byte
}

func parseKV(command []byte) (kvCommand, bool) {
	if len(command) == 0 || command[0] > cas {
		return kvCommand{}, false
	}
	key, rest, _ := cutField(command[1:])
	expect, value, ok := cutField(rest)
	return kvCommand{verb: command[0], key: key, expect: expect, value: slices.Clip(value)}, ok
}
