package workload

import (
	"errors"
	"io"
	"slices"

	"github.com/anishathalye/porcupine"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/sim"
)

// LinKV is Maelstrom's lin-kv: get, put and cas. It is [KV] without append, where a cas cannot create a key,
// and where one that fails may return [Mismatch] in place of the value that it found.
var LinKV = &Service{
	Name:   "lin-kv",
	Doc:    "get, put and cas on string keys, as in Maelstrom",
	New:    KV.New,
	Draw:   drawLinKV,
	Encode: encodeLinKV,
	Check: Check{
		Name:     checkers.Linearizability,
		Judge:    func(history []*Call) error { return kvCheck.Judge(withoutMismatches(history)) },
		KeyValue: func(history []*Call) ([]linear.Op, error) { return kvHistory(withoutMismatches(history)) },
		Picture: func(w io.Writer, history []*Call, notes []porcupine.Annotation) error {
			return pictureKV(w, withoutMismatches(history), notes)
		},
	},
}

// Mismatch is the result of a cas that found another value than it expected, and does not say which.
// It has changed nothing, and the check leaves it out.
const Mismatch = "(another value)"

func withoutMismatches(history []*Call) []*Call {
	return slices.DeleteFunc(slices.Clone(history), func(c *Call) bool { return c.Op.Do == kvVerbs[cas] && c.Result == Mismatch })
}

func drawLinKV(d *Draw) Op {
	op := drawRegisters(d)
	knowsValue := d.Seen != "" && d.Seen != Mismatch
	if !d.ReadOnly && knowsValue && d.Rand.Chance(40*sim.Percent) {
		op.Do, op.Expect = kvVerbs[cas], d.Seen
	}
	return op
}

func encodeLinKV(buffer []byte, op *Op) ([]byte, bool, error) {
	verbs := []string{kvVerbs[get], kvVerbs[put], kvVerbs[cas]}
	switch {
	case !slices.Contains(verbs, op.Do):
		return nil, false, text.Unknown("operation", op.Do, verbs)
	case op.Do != kvVerbs[get] && op.Value == "", op.Do == kvVerbs[cas] && op.Expect == "":
		return nil, false, errors.New("in lin-kv the empty value stands for a missing key; give put a value, and cas an expect too")
	}
	return encodeKV(buffer, op)
}
