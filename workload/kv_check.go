package workload

import (
	"fmt"
	"io"
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/checkers/linear"
)

// kvCheck is linearizability for gets, puts, appends and cas, which needs no search if written values are unique.
var kvCheck = Check{Name: checkers.Linearizability, Judge: linearizer(linearizeKV).judge, KeyValue: kvHistory, Picture: pictureKV}

func linearizeKV(calls []*Call) linear.Result {
	operations, err := kvOperations(calls)
	if err != nil {
		return linear.Result{Verdict: linear.Unknown, Reason: err.Error()}
	}
	return linear.Check(linear.KV, operations, 0)
}

func pictureKV(w io.Writer, history []*Call, notes []porcupine.Annotation) error {
	failed := failures(history)
	operations, err := kvOperations(without(history, failed))
	if err != nil {
		return nil // The run's verdict says that the service needs another check.
	}
	return linear.Visualize(w, linear.KV, operations, withFailureNotes(notes, failed))
}

// KVHistory returns a history of gets, puts, appends and cas as the packages linear and jepsen take it.
// It panics on any other operation.
func KVHistory(history []*Call) []linear.Op {
	operations, err := kvHistory(history)
	if err != nil {
		panic(err)
	}
	return operations
}

func kvHistory(history []*Call) ([]linear.Op, error) {
	operations, err := kvOperations(history)
	for i := range operations {
		operations[i].Failed = history[i].Outcome == Failed
		operations[i].Return = history[i].ReturnStamp
	}
	return operations, err
}

// kvOperations translates calls for a [linearizer].
func kvOperations(calls []*Call) ([]linear.Op, error) {
	if len(calls) == 0 {
		return nil, nil
	}
	interpreter := interpreterOf(calls[0].Service)
	operations := make([]linear.Op, len(calls))
	for i, c := range calls {
		op := &operations[i]
		op.Client = c.Client.Client()
		op.Result = c.Result
		op.Call, op.Return = c.CallStamp, resultStamp(c)
		if !interpreter.interpret(c, op) {
			return nil, fmt.Errorf("the service needs a Check or Model of its own: %s is no get, put, append or cas", c.Op)
		}
	}
	return operations, nil
}

// An interpreter fills in what a call does to a key-value store. It reports false if a store has no such operation.
type interpreter interface {
	interpret(*Call, *linear.Op) bool
}

// interpreterOf prefers the service's machine, if that can say what its commands mean, because Encode may have
// translated an operation, as a delete into a put. Otherwise an operation means what it is called.
func interpreterOf(s *Service) interpreter {
	if s == nil || s.New == nil {
		return byName{}
	}
	if machine, ok := s.New().(interpreter); ok {
		return machine
	}
	return byName{}
}

var kvKinds = []linear.Kind{get: linear.Get, put: linear.Put, appendTo: linear.Append, cas: linear.CAS}

type byName struct{}

func (byName) interpret(c *Call, op *linear.Op) bool {
	verb := slices.Index(kvVerbs, c.Op.Do)
	if verb < 0 {
		return false
	}
	op.Kind = kvKinds[verb]
	op.Key = c.Op.Key
	op.Expect = c.Op.Expect
	op.Value = c.Op.Value
	return true
}

func (*kvMachine) interpret(c *Call, op *linear.Op) bool {
	command, ok := parseKV(c.Command)
	if !ok {
		return false
	}
	op.Kind = kvKinds[command.verb]
	op.Key = stringOf(command.key, c.Op.Key)
	op.Expect = stringOf(command.expect, c.Op.Expect)
	op.Value = stringOf(command.value, c.Op.Value)
	return true
}

// stringOf returns a field as a string, without allocating if it is the likely one.
func stringOf(field []byte, likely string) string {
	if string(field) == likely {
		return likely
	}
	return string(field)
}
