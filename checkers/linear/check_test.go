package linear_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

func get(result string) linear.Op { return linear.Op{Kind: linear.Get, Key: "x", Result: result} }
func put(value string) linear.Op  { return linear.Op{Kind: linear.Put, Key: "x", Value: value} }
func add(value string) linear.Op  { return linear.Op{Kind: linear.Append, Key: "x", Value: value} }

func cas(expect, value, found string) linear.Op {
	return linear.Op{Kind: linear.CAS, Key: "x", Expect: expect, Value: value, Result: found}
}

func lost(op linear.Op) linear.Op {
	op.Return = linear.Pending
	return op
}

// inTurn stamps operations so that each returns before the next is called.
func inTurn(ops ...linear.Op) []linear.Op {
	for i := range ops {
		ops[i].Client, ops[i].Call = i, int64(2*i)
		ops[i].Return = max(ops[i].Return, int64(2*i+1))
	}
	return ops
}

func TestViolationsInWords(t *testing.T) {
	for _, c := range []struct {
		history []linear.Op
		witness []int
		reason  string
	}{
		{
			inTurn(put("0;"), put("1;"), put("2;"), get("1;"), put("3;")), []int{1, 2, 3},
			`get x → "1;" missed put x "2;", which ran after put x "1;" and had returned before it was called`,
		},
		{inTurn(add("1;"), get("")), []int{0, 1}, `get x → "" missed append x "1;", which had returned before it was called`},
		{inTurn(put("1;"), get("2;")), []int{1}, `get x → "2;" rests on a value that no order of the writes produces`},
		{inTurn(add("1;"), get("1;1;")), []int{0, 1}, `append x "1;" took effect twice, as get x → "1;1;" shows`},
		{
			inTurn(put("1;"), cas("1;", "2;", "1;"), cas("1;", "3;", "1;")), []int{0, 1, 2},
			`cas x from "1;" to "2;" and cas x from "1;" to "3;" both took effect on the same value, so one of them was lost`,
		},
		{
			inTurn(add("1;"), add("2;"), get("2;1;")), []int{0, 1, 2},
			`append x "1;" returned before append x "2;" was called, yet the values seen show the opposite order`,
		},
		{
			inTurn(cas("2;", "1;", "2;"), lost(cas("1;", "2;", ""))), []int{0, 1},
			`cas x from "2;" to "1;" builds on a value that only its own effect leads to`,
		},
		{
			inTurn(put("a"), put("b"), put("a"), put("b"), cas("c", "c", "a")), []int{2, 3, 4},
			`cas x from "c" to "c" → failed, found "a" contradicts put x "b", whichever other operations took effect`,
		},
	} {
		require.Equal(t, linear.Result{Verdict: linear.Fail, Witness: c.witness, Reason: c.reason}, linear.Check(linear.KV, c.history, 0))
	}
}

func TestZoneTestDeclinesAmbiguousValues(t *testing.T) {
	for name, history := range map[string][]linear.Op{
		"a value repeats":           inTurn(put("1;"), put("2;"), put("1;"), get("1;")),
		"the initial value is put":  inTurn(put("1;"), put(""), get("")),
		"pieces have no delimiter":  inTurn(add("1"), add("2"), lost(add("12")), get("12")),
		"a put spells two pieces":   inTurn(add("1;"), add("2;"), put("3;"), put("1;2;"), get("1;2;")),
		"an append changes nothing": inTurn(put("1;"), add(""), get("1;")),
	} {
		require.Equal(t, linear.Unknown, linear.ByZones(linear.KV, history).Verdict, name)
		require.Equal(t, linear.Pass, linear.Check(linear.KV, history, 0).Verdict, name)
	}
}

func repeating(operations, clients, keys int) []linear.Op {
	s := shape{operations: operations, clients: clients, keys: keys, kinds: registerKinds, values: []string{"a", "b", "c"}, timeouts: 2}
	return s.generate(seeded(1))
}

func TestSpentBudgetIsUnknown(t *testing.T) {
	history := repeating(100, 5, 1)
	require.Equal(t, linear.Pass, linear.Check(linear.KV, history, 0).Verdict)
	for _, result := range []linear.Result{
		linear.Check(linear.KV, history, 50),
		linear.CheckModel(oneKey(linear.KV), operations(history), 50),
	} {
		require.Equal(t, linear.Unknown, result.Verdict)
		require.Contains(t, result.Reason, "used up its 50 steps")
	}
}

func TestViolationIsFoundBeyondWhereTheSearchGaveUp(t *testing.T) {
	const budget = 500_000
	hard := shape{operations: 400, clients: 40, keys: 1, kinds: registerKinds, values: []string{"a", "b", "c", "d"}}.generate(seeded(1))
	require.Equal(t, linear.Unknown, linear.Check(linear.KV, hard, budget).Verdict)
	for _, op := range []linear.Op{cas("a", "y", "a"), cas("a", "z", "a")} {
		op.Key, op.Call, op.Return = hard[0].Key, 1e9, 2e9
		hard = append(hard, op)
	}
	result := linear.Check(linear.KV, hard, budget)
	require.Equal(t, linear.Fail, result.Verdict)
	require.Subset(t, result.Witness, []int{400, 401})
}

func TestReturnBeforeCallIsNeverAPass(t *testing.T) {
	history := []linear.Op{{Kind: linear.Put, Value: "1", Call: 5}}
	for _, result := range []linear.Result{
		linear.Check(linear.KV, history, 0),
		linear.CheckModel(oneKey(linear.KV), operations(history), 0),
	} {
		require.Equal(t, linear.Unknown, result.Verdict)
		require.Contains(t, result.Reason, "operation 0 returns before its call")
	}
}

// porcupine alone would need n²/64 steps, 25 million here.
func TestLongHistoryOfRepeatedValuesTakesLinearSteps(t *testing.T) {
	require.Equal(t, linear.Pass, linear.Check(linear.KV, repeating(40_000, 5, 1), 4_000_000).Verdict)
}

func TestFirstFailingKeyIsReportedWhicheverSearchEndsFirst(t *testing.T) {
	history := repeating(600, 5, 20)
	for i := 300; i < len(history); i++ {
		history[i].Result = "never"
	}
	want := linear.Check(linear.KV, history, 0)
	require.Equal(t, linear.Fail, want.Verdict)
	for range 20 {
		require.Equal(t, want, linear.Check(linear.KV, history, 0))
	}
}

func TestCheckModelPartitionsAndPointsIntoTheWholeHistory(t *testing.T) {
	history := inTurn(put("1"), put("1"), put("2"), get("1"), get("1"))
	history[1].Key, history[3].Key = "y", "y"
	m := oneKey(linear.KV)
	m.DescribeOperation = func(input, _ any) string { return input.(*linear.Op).String() }
	m.Partition = func(ops []porcupine.Operation) [][]porcupine.Operation {
		return [][]porcupine.Operation{{ops[1], ops[3]}, {ops[0], ops[2], ops[4]}}
	}
	require.Equal(t, linear.Result{
		Verdict: linear.Fail, Witness: []int{2, 4},
		Reason: `get x → "1" contradicts put x "2", whichever other operations took effect`,
	}, linear.CheckModel(m, operations(history), 0))

	m.Partition = func([]porcupine.Operation) [][]porcupine.Operation {
		return [][]porcupine.Operation{operations(history)}
	}
	require.Contains(t, linear.CheckModel(m, operations(history), 0).Reason, "dropped the Metadata")
}

func TestCheckModelSurvivesSliceStatesAndPassesOnPanics(t *testing.T) {
	m := porcupine.Model{
		Init: func() any { return []int{} },
		Step: func(state, input, _ any) (bool, any) { return true, slices.Concat(state.([]int), []int{input.(int)}) },
	}
	require.Equal(t, linear.Pass, linear.CheckModel(m, []porcupine.Operation{{Input: 1}, {Input: 2, Return: linear.Pending}}, 0).Verdict)
	defer func() {
		require.Regexp(t, `(?s)is string, not int.*PassesOnPanics\.func2`, recover().(error).Error(), "the value, and the stack of Step")
	}()
	linear.CheckModel(m, []porcupine.Operation{{Input: "no int"}}, 0)
}

func TestWordsAreShortAndPrintable(t *testing.T) {
	require.Equal(t, `put "a\nb" "\x1b[2J" (no reply)`, lost(linear.Op{Kind: linear.Put, Key: "a\nb", Value: "\x1b[2J"}).String())
	require.Equal(t, `get x → "\x1b"`, linear.Model{Literal: true}.Describe(get("\x1b")))
	txn := linear.Op{Kind: linear.Txn, Steps: []linear.Op{get("nil"), put("2")}}
	require.Equal(t, "txn [get x → nil, put x 2]", linear.Model{Literal: true}.Describe(txn))
	require.Less(t, len(get(strings.Repeat("17;", 1000)).String()), 100)
}

func TestAFailedOperationHasNoEffect(t *testing.T) {
	history := []linear.Op{
		{Kind: linear.Put, Key: "x", Value: "1", Failed: true, Call: 1, Return: 2},
		{Kind: linear.Get, Key: "x", Call: 3, Return: 4},
	}
	require.Equal(t, linear.Pass, linear.Check(linear.KV, history, 0).Verdict)
	history[1].Result = "1"
	require.Equal(t, linear.Fail, linear.Check(linear.KV, history, 0).Verdict)
	require.Equal(t, `put x "1" (failed)`, history[0].String())
}

func picture(t *testing.T, history []linear.Op) string {
	t.Helper()
	var page bytes.Buffer
	require.NoError(t, linear.Visualize(&page, linear.KV, history, []porcupine.Annotation{{Tag: "faults", Description: "n1 crashes"}}))
	return page.String()
}

func TestPictureKeepsMarkupAsText(t *testing.T) {
	const markup = "</script><img src=x>"
	history := inTurn(put(markup), get("stale"))
	page := picture(t, history)
	require.NotContains(t, page, "<img")
	require.Contains(t, page, "n1 crashes")
	require.Contains(t, page, `"Tag":"violation"`)
	// States and metadata reach innerHTML, so escaping for JSON is not enough.
	const escaped = `\u0026lt;/script\u0026gt;\u0026lt;img`
	require.Contains(t, page, `"StateDescription":"x = \u0026#34;`+escaped)

	ops := operations(history)
	ops[0].Metadata = markup
	var own bytes.Buffer
	require.NoError(t, linear.VisualizeModel(&own, oneKey(linear.KV), ops, nil))
	require.Contains(t, own.String(), `"StateDescription":"`+escaped)
	require.Contains(t, own.String(), `"Metadata":"client 0: `+escaped)
}

func TestPictureIsBoundedAndSaysSo(t *testing.T) {
	require.Contains(t, picture(t, nil), "<html")
	long := shape{operations: 3000, clients: 2, keys: 1, kinds: registerKinds}.generate(seeded(1))
	require.Contains(t, picture(t, long), "2000 of 3000 operations are shown")
	require.Contains(t, picture(t, staleRead(long)), " of 3000 operations are shown")

	var hard []linear.Op
	for i := range 30 {
		hard = append(hard, lost(add(fmt.Sprint(i, ";"))))
	}
	require.Contains(t, picture(t, inTurn(append(hard, get("never"))...)), "cut short")
}
