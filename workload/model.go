package workload

import (
	"fmt"
	"io"

	"github.com/anishathalye/porcupine"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/checkers/linear"
)

const (
	// The steps that the search of a model may take. A campaign is better off with many runs than with one hard verdict.
	searchSteps       = 300_000
	stepsPerOperation = 200

	// longestPicture is the most operations that a browser still draws promptly.
	longestPicture = 2000
)

// Linearizable returns the check that a history is linearizable under a sequential specification.
// The model's inputs are of type [Op] and its outputs of type [Output]. It never sees an operation that failed,
// except to explain a violation. Its search ends undecided after 300,000 steps and 200 more for each operation.
func Linearizable(model porcupine.Model) Check {
	linearize := linearizer(func(calls []*Call) linear.Result {
		return linear.CheckModel(model, modelOperations(calls), searchSteps+stepsPerOperation*len(calls))
	})
	picture := func(w io.Writer, history []*Call, notes []porcupine.Annotation) error {
		if len(history) > longestPicture {
			return nil
		}
		failed := failures(history)
		return linear.VisualizeModel(w, model, modelOperations(without(history, failed)), withFailureNotes(notes, failed))
	}
	return Check{Name: checkers.Linearizability, Judge: linearize.judge, Picture: picture}
}

// Output is what a model is told that an operation returned.
type Output struct {
	Result  string
	Unknown bool // the operation never returned, so any result will do
}

// String returns the result in quotes, or "unknown".
func (o Output) String() string {
	if o.Unknown {
		return "unknown"
	}
	return fmt.Sprintf("%q", o.Result)
}

func modelOperations(calls []*Call) []porcupine.Operation {
	operations := make([]porcupine.Operation, len(calls))
	for i, c := range calls {
		operations[i] = porcupine.Operation{
			ClientId: c.Client.Client() - 1,
			Input:    c.Op,
			Output:   Output{Result: c.Result, Unknown: !c.Returned()},
			Call:     c.CallStamp,
			Return:   resultStamp(c),
		}
	}
	return operations
}
