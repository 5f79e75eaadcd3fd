package workload

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/anishathalye/porcupine"
)

// Adder is the smallest service: the operation add, with a value such as "1 + 1", returns the sum. It has no state.
var Adder = &Service{
	Name:   "adder",
	Doc:    `add, with a value such as "1 + 1"`,
	New:    func() Machine { return adder{} },
	Draw:   drawSum,
	Encode: encodeSum,
	Check:  Linearizable(adderModel),
}

var adderModel = porcupine.Model{
	Init: func() any { return nil },
	Step: func(state, input, output any) (bool, any) {
		got := output.(Output)
		return got.Unknown || got.Result == sum(input.(Op).Value), state
	},
}

func drawSum(d *Draw) Op {
	const termLimit = 100
	return Op{Do: "add", Value: fmt.Sprintf("%d + %d", d.Rand.IntN(termLimit), d.Rand.IntN(termLimit))}
}

func encodeSum(buffer []byte, op *Op) ([]byte, bool, error) {
	if op.Do != "add" || sum(op.Value) == "" {
		return nil, false, fmt.Errorf(`the adder has no operation %s; write {do: add, value: 1 + 1}`, op)
	}
	return append(buffer, op.Value...), false, nil
}

// sum returns the value of "1 + 1", or nothing if that is not a sum.
func sum(expression string) string {
	var total int64
	for term := range strings.SplitSeq(expression, "+") {
		n, err := strconv.ParseInt(strings.TrimSpace(term), 10, 32)
		if err != nil {
			return ""
		}
		total += n
	}
	return strconv.FormatInt(total, 10)
}

type adder struct{}

func (adder) Apply(command []byte) []byte   { return []byte(sum(string(command))) }
func (a adder) Query(command []byte) []byte { return a.Apply(command) }
func (adder) Snapshot() []byte              { return nil }
func (adder) Restore([]byte) error          { return nil }
func (adder) Digest() uint64                { return 0 }
