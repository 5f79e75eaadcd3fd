package linear

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/anishathalye/porcupine"

	"github.com/quorumsim/quorumsim/internal/base/traceback"
)

// CheckModel is [Check] for a model of your own. The budget is for each partition.
//
// An operation whose Return is [Pending] may also never take effect; where it
// does, Step has to accept it without knowing its output. Set Hash for speed;
// the steps taken repeat from process to process if its values do.
// Without Equal, states are compared deeply. Partition must pass operations on
// whole, Metadata included. A panic in Step reaches the caller of CheckModel
// as an error that holds the stack of Step.
func CheckModel(m porcupine.Model, history []porcupine.Operation, budget int) Result {
	for i, op := range history {
		if op.Return < op.Call {
			return inverted(i)
		}
	}
	m = completed(m)
	parts, err := partition(m, history)
	if err != nil {
		return Result{Verdict: Unknown, Reason: err.Error()}
	}
	// The search runs on other goroutines, where a panic would end the process.
	var panicked atomic.Pointer[traceback.Panic]
	step := func(state any, op int) (any, bool) {
		defer func() {
			if cause := recover(); cause != nil {
				panicked.CompareAndSwap(nil, traceback.Recovered(cause))
			}
		}()
		ok, next := m.Step(state, history[op].Input, history[op].Output)
		return next, ok
	}
	describe := func(op int) string { return show(m.DescribeOperation(history[op].Input, history[op].Output), true) }
	result := firstFailure(len(parts), func(p int) Result {
		spans := make([]span, len(parts[p]))
		for n, i := range parts[p] {
			spans[n] = span{op: i, call: history[i].Call, ret: history[i].Return, optional: history[i].Return == Pending}
		}
		sortByCall(spans)
		own := machine[any]{initial: m.Init(), step: step, equal: m.Equal, hash: m.Hash}
		return own.decide(spans, effortOf(budget), describe)
	})
	if cause := panicked.Load(); cause != nil {
		panic(cause)
	}
	return result
}

// completed fills in the functions that a model may leave out.
func completed(m porcupine.Model) porcupine.Model {
	if step := m.StepContext; step != nil {
		m.StepContext = nil
		m.Step = func(state, input, output any) (bool, any) { return step(context.Background(), state, input, output) }
	}
	if m.Partition == nil {
		m.Partition = func(history []porcupine.Operation) [][]porcupine.Operation { return [][]porcupine.Operation{history} }
	}
	if m.Equal == nil {
		m.Equal = reflect.DeepEqual
	}
	if m.Hash == nil {
		m.Hash = func(any) uint64 { return 0 }
	}
	if m.DescribeOperation == nil {
		m.DescribeOperation = func(input, output any) string { return fmt.Sprintf("%v → %v", input, output) }
	}
	if m.DescribeState == nil {
		m.DescribeState = func(state any) string { return fmt.Sprint(state) }
	}
	if m.DescribeOperationMetadata == nil {
		m.DescribeOperationMetadata = func(metadata any) string { return fmt.Sprint(metadata) }
	}
	return m
}

// position marks an operation with its index while the model partitions it.
type position int

// partition returns the indices of the operations in each of the model's partitions.
func partition(m porcupine.Model, history []porcupine.Operation) ([][]int, error) {
	marked := slices.Clone(history)
	for i := range marked {
		marked[i].Metadata = position(i)
	}
	var parts [][]int
	for _, ops := range m.Partition(marked) {
		part := make([]int, len(ops))
		for n := range ops {
			i, ok := ops[n].Metadata.(position)
			if !ok {
				return nil, errors.New("the model's Partition dropped the Metadata of an operation; it must pass operations on whole")
			}
			part[n] = int(i)
		}
		parts = append(parts, part)
	}
	// Partition functions often range over a map.
	slices.SortFunc(parts, slices.Compare)
	return parts, nil
}
