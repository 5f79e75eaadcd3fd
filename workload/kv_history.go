package workload

import (
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

var kvKinds = []linear.Kind{get: linear.Get, put: linear.Put, appendTo: linear.Append, cas: linear.CAS}

// IsKV reports whether the service is checked as a key-value store: it has no Model, and it is [KV], [Registers],
// a copy of either, or has their machine.
func (s *Service) IsKV() bool { return s.Model == nil && (s.keyValue || s.hasKVMachine()) }

func (s *Service) hasKVMachine() bool {
	if s.New == nil {
		return false
	}
	_, ok := s.New().(*kvMachine)
	return ok
}

// KVHistory returns a history of a service that [Service.IsKV] as the linearizability checker takes it.
//
// With the machine of [KV], an operation means whatever command Encode made of it. Another machine's commands
// cannot be read, so there it means what its Do says. The error is for one that is no get, put, append or cas.
func (s *Service) KVHistory(history []*Call) ([]linear.Op, error) {
	meaning := asNamed
	if s.hasKVMachine() {
		meaning = asEncoded
	}
	operations := make([]linear.Op, len(history))
	for i, c := range history {
		op := &operations[i]
		op.Client, op.Result, op.Call, op.Return = c.Client.Client(), c.Result, c.callStamp, c.returnStamp
		if !meaning(c, op) {
			return nil, fmt.Errorf("the service %s needs a Model to be checked: %s is no get, put, append or cas", s.Name, c.Op)
		}
	}
	return operations, nil
}

// KVHistory is [Service.KVHistory] for [KV] itself. It panics on a history of other commands.
func KVHistory(history []*Call) []linear.Op {
	operations, err := KV.KVHistory(history)
	if err != nil {
		panic(err)
	}
	return operations
}

// asNamed fills in what a call's Op says, and reports whether a key-value store has such an operation.
func asNamed(c *Call, op *linear.Op) bool {
	verb := slices.Index(kvVerbs, c.Op.Do)
	if verb < 0 {
		return false
	}
	op.Kind, op.Key, op.Expect, op.Value = kvKinds[verb], c.Op.Key, c.Op.Expect, c.Op.Value
	return true
}

// asEncoded fills in what a call's command says, and reports whether it is one that the machine of KV knows.
func asEncoded(c *Call, op *linear.Op) bool {
	if len(c.Command) == 0 || c.Command[0] > cas {
		return false
	}
	key, rest, _ := cutField(c.Command[1:])
	expect, value, ok := cutField(rest)
	op.Kind = kvKinds[c.Command[0]]
	op.Key, op.Expect, op.Value = stringOf(key, c.Op.Key), stringOf(expect, c.Op.Expect), stringOf(value, c.Op.Value)
	return ok
}

// stringOf returns a field as a string, without allocating if it is the likely one.
func stringOf(field []byte, likely string) string {
	if string(field) == likely {
		return likely
	}
	return string(field)
}
