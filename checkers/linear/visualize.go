package linear

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/anishathalye/porcupine"

	"github.com/quorumsim/quorumsim/checkers/internal/process"
)

const (
	// pictureSize is the number of operations that a browser still draws promptly.
	pictureSize = 2000
	// pictureBudget is the number of steps for the partial linearizations of a picture.
	pictureBudget = 20_000_000
)

// Visualize writes porcupine's picture of a history as one HTML page, with the
// notes and, after a violation, its witness marked. Of a history with over 2,000
// operations it draws the failing key, the witness or the beginning, and says so.
func Visualize(w io.Writer, m Model, history []Op, notes []porcupine.Annotation) error {
	return VisualizeResult(w, m, history, Check(m, history, pictureBudget), notes)
}

// VisualizeResult is [Visualize] for a history that [Check] has already judged.
func VisualizeResult(w io.Writer, m Model, history []Op, result Result, notes []porcupine.Annotation) error {
	notes = slices.Clone(notes)
	for _, i := range result.Witness {
		notes = append(notes, witnessNote(history[i].Call, m.Describe(history[i]), result))
	}
	shown := excerpt(history, result)
	if len(shown) < len(history) {
		notes = append(notes, remark(shown[0].Call, fmt.Sprintf("%d of %d operations are shown", len(shown), len(history))))
	}
	ops := make([]porcupine.Operation, len(shown))
	for i, op := range shown {
		ops[i] = porcupine.Operation{ClientId: op.Client, Input: i, Call: op.Call, Return: op.Return}
	}
	return draw(w, m.plain(shown), ops, new(workspace).split(shown), notes)
}

// VisualizeModel is [Visualize] for a model of your own, as in [CheckModel]. It draws every operation.
func VisualizeModel(w io.Writer, m porcupine.Model, history []porcupine.Operation, notes []porcupine.Annotation) error {
	result := CheckModel(m, history, pictureBudget)
	m = completed(m)
	parts, err := partition(m, history)
	if err != nil {
		return err
	}
	notes = slices.Clone(notes)
	for _, i := range result.Witness {
		notes = append(notes, witnessNote(history[i].Call, m.DescribeOperation(history[i].Input, history[i].Output), result))
	}
	return draw(w, m, history, parts, notes)
}

func witnessNote(at int64, text string, result Result) porcupine.Annotation {
	return porcupine.Annotation{Tag: "violation", Start: at, Description: text, Details: result.Reason, BackgroundColor: "#ffd9a0"}
}

func remark(at int64, text string) porcupine.Annotation {
	return porcupine.Annotation{Tag: "note", Start: at, Description: text}
}

// excerpt chooses at most pictureSize operations that have the history's verdict.
func excerpt(history []Op, result Result) []Op {
	if len(history) <= pictureSize {
		return history
	}
	if result.Verdict != Fail {
		return beginning(history)
	}
	chosen := result.Witness[:min(len(result.Witness), pictureSize)]
	for _, part := range new(workspace).split(history) {
		if len(part) <= pictureSize && slices.Contains(part, chosen[0]) {
			chosen = part
		}
	}
	shown := make([]Op, len(chosen))
	for n, i := range chosen {
		shown[n] = history[i]
	}
	return shown
}

// beginning returns the history as it stood after pictureSize calls.
func beginning(history []Op) []Op {
	sorted := slices.Clone(history)
	slices.SortStableFunc(sorted, func(a, b Op) int { return cmp.Compare(a.Call, b.Call) })
	for i := range pictureSize {
		if sorted[i].Return >= sorted[pictureSize].Call {
			sorted[i].Return = Pending
		}
	}
	return sorted[:pictureSize]
}

// plain is the model with readable states, for inputs that index history.
func (m Model) plain(history []Op) porcupine.Model {
	type store = map[string]string
	return completed(porcupine.Model{
		Init: func() any { return store{} },
		Step: func(state, input, _ any) (bool, any) {
			values := state.(store)
			pending := history[input.(int)].Return == Pending
			for _, step := range accesses(history, input.(int)) {
				held, written := values[step.Key]
				if !written {
					held = m.Initial
				}
				if value, ok := step.needs(pending); ok && value != held {
					return false, state
				}
				if value, ok := step.writes(pending); ok {
					if step.Kind == Append {
						value = held + value
					}
					values = maps.Clone(values)
					values[step.Key] = value
				}
			}
			return true, values
		},
		Equal: func(a, b any) bool { return maps.Equal(a.(store), b.(store)) },
		Hash: func(state any) uint64 {
			var h uint64
			for _, value := range state.(store) {
				h += hashString(value)
			}
			return h
		},
		DescribeOperation: func(input, _ any) string { return m.Describe(history[input.(int)]) },
		DescribeState: func(state any) string {
			var words []string
			for _, key := range slices.Sorted(maps.Keys(state.(store))) {
				value := m.show(state.(store)[key])
				if key != "" {
					value = key + " = " + value
				}
				words = append(words, value)
			}
			if words == nil {
				return m.show(m.Initial)
			}
			return strings.Join(words, ", ")
		},
	})
}

// drawn is an operation of a picture, with the steps left to its partition.
type drawn struct {
	*porcupine.Operation
	left *int
}

// draw writes the picture of the given parts of history under a completed model.
func draw(w io.Writer, m porcupine.Model, history []porcupine.Operation, parts [][]int, notes []porcupine.Annotation) error {
	parts = slices.DeleteFunc(parts, func(part []int) bool { return len(part) == 0 })
	lanes := lanes(history)
	left := make([]int, len(parts))
	partitions := make([][]porcupine.Operation, len(parts))
	for p, part := range parts {
		left[p] = pictureBudget / len(parts)
		for _, i := range part {
			op := history[i]
			// porcupine puts metadata and states into the page as markup.
			about := fmt.Sprintf("client %d", op.ClientId)
			if op.Metadata != nil {
				about += ": " + html.EscapeString(m.DescribeOperationMetadata(op.Metadata))
			}
			op.ClientId = lanes[i]
			op.Input = drawn{&history[i], &left[p]}
			op.Metadata = about
			partitions[p] = append(partitions[p], op)
		}
	}
	step := func(state, input, output any) (bool, any) {
		op := input.(drawn)
		if ok, next := m.Step(state, op.Input, output); ok {
			return true, next
		}
		return op.Return == Pending, state
	}
	page := porcupine.Model{
		Partition: func([]porcupine.Operation) [][]porcupine.Operation { return partitions },
		Init:      m.Init,
		Equal:     m.Equal,
		Hash:      m.Hash,
		Step: func(state, input, output any) (bool, any) {
			// A step may be kept, and a dead end copies its path.
			const stepCost, operationsPerStep = 64, 16
			left := input.(drawn).left
			*left -= stepCost + len(history)/operationsPerStep
			if *left < 0 {
				return false, state
			}
			return step(state, input, output)
		},
		DescribeOperation: func(input, output any) string { return m.DescribeOperation(input.(drawn).Input, output) },
		DescribeState:     func(state any) string { return html.EscapeString(m.DescribeState(state)) },
	}
	_, info := porcupine.CheckOperationsVerbose(page, nil, 0)
	if p := slices.IndexFunc(left, func(n int) bool { return n < 0 }); p >= 0 {
		notes = append(notes, remark(partitions[p][0].Call, "the search for this picture was cut short: longer orders may exist"))
	}
	info.AddAnnotations(notes)
	page.Step = step
	return porcupine.Visualize(page, info, w)
}

// lanes gives each operation a row in which it overlaps no other. The page has
// a row for every number up to the highest, so sparse numbers are closed up.
func lanes(history []porcupine.Operation) []int {
	const sparse = 32
	spans := make([]process.Span, len(history))
	for i, op := range history {
		spans[i] = process.Span{Client: op.ClientId, Call: op.Call, Return: op.Return}
	}
	rows := process.Numbers(spans)
	used := slices.Compact(slices.Sorted(slices.Values(rows)))
	if len(used) > 0 && used[len(used)-1] > len(used)+sparse {
		for i := range rows {
			rows[i], _ = slices.BinarySearch(used, rows[i])
		}
	}
	return rows
}
