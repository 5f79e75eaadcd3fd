package jepsen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers/jepsen"
)

// judged returns the verdict on a file with its reason and notes, or the error.
// The reading is a model's name, followed by flags and their values.
func judged(t *testing.T, reading, file string) string {
	t.Helper()
	words := strings.Fields(reading)
	m := model(t, words[0])
	for i := 1; i < len(words); i += 2 {
		var err error
		if words[i] == "--initial" {
			m, err = m.StartingAt(words[i+1])
		} else {
			m, err = m.With(strings.TrimPrefix(words[i], "--"), words[i+1])
		}
		require.NoError(t, err)
	}
	h, err := jepsen.Read(strings.NewReader(file), "f", m)
	if err != nil {
		return err.Error()
	}
	report, err := h.Check(0)
	if err != nil {
		return err.Error()
	}
	return strings.Join(append([]string{strings.TrimSpace(report.Verdict.String() + " " + report.Reason)}, report.Notes...), "\n")
}

// sequential writes a history in EDN, with a process for each operation. An operation is "F VALUE",
// or "F VALUE -> VALUE" if its completion has another, or "F VALUE -> :TYPE VALUE" if that is no :ok.
func sequential(operations ...string) string {
	var file strings.Builder
	for process, op := range operations {
		invocation, completed, differs := strings.Cut(op, " -> ")
		f, invoked, _ := strings.Cut(invocation, " ")
		if !differs {
			completed = invoked
		}
		outcome := ":ok"
		if strings.HasPrefix(completed, ":info ") || strings.HasPrefix(completed, ":fail ") {
			outcome, completed, _ = strings.Cut(completed, " ")
		}
		fmt.Fprintf(&file, "{:process %d, :type :invoke, :f :%s, :value %s}\n", process, f, invoked)
		fmt.Fprintf(&file, "{:process %d, :type %s, :f :%s, :value %s}\n", process, outcome, f, completed)
	}
	return file.String()
}

// onKey gives every entry a :key.
func onKey(key, file string) string {
	return strings.ReplaceAll(file, "{:process", "{:key "+key+", :process")
}

// A judgement is a file, a way to read it, and a pattern for the start of what [judged] says.
type judgement struct{ reading, file, want string }

func requireJudgements(t *testing.T, cases []judgement) {
	t.Helper()
	for _, c := range cases {
		require.Regexp(t, "^"+c.want, judged(t, c.reading, c.file), "%s:\n%s", c.reading, c.file)
	}
}

func TestAnOKOperationHasTheValueOfItsCompletion(t *testing.T) {
	requireJudgements(t, []judgement{
		{"cas-register", sequential("write 5 -> 6", "read nil -> 6"), "pass$"},
		{"cas-register", sequential("write 5 -> 6", "read nil -> 5"), "fail"},
		{"cas-register", sequential("write 5", "cas [5 6] -> [4 6]"), "fail"},
		{"cas-register", sequential("write 5", "cas [4 6] -> [5 7]", "read nil -> 7"), "pass$"},
		{"cas-register", sequential("write 5", "cas nil -> [5 7]", "read nil -> 7"), "pass$"},
		{"cas-register", sequential("write 5", "cas [5 6] -> nil", "read nil -> 6"), "pass$"},
		{"cas-register", sequential("write 5", "cas [5 6] -> false"), `f:4: an :ok cas needs \[from to\], found false`},
		{"cas-register", sequential("write 5", "read 9 -> 5"), "pass$"},
		{"cas-register", sequential("write 5 -> nil", "read nil -> 5"), "pass\nline 2 completes a write with nil"},
		{"lin-kv", sequential("write [1 5] -> [1 6]", "cas [1 [5 8]] -> [1 [6 7]]", "read [1 nil] -> [1 7]"), "pass$"},
		{"lin-kv", sequential("write [1 5] -> [2 5]"), `f:2: the completion is for key "2"`},
		{"kv", onKey(`"k"`, sequential(`put "a" -> "b"`, `append "c" -> "d"`, `cas ["" "y"] -> ["bd" "z"]`, `get nil -> "z"`)), "pass$"},
		{"kv", onKey(`"k"`, sequential(`put "a" -> nil`, `cas ["x" "y"] -> "a"`, `get nil -> "a"`)), "pass$"},
		{"multi-register", sequential("txn [[:w :x 5]] -> [[:w :x 6]]", "txn [[:r :x nil]] -> [[:r :x 6]]"), "pass$"},
		{"multi-register", sequential("txn nil -> [[:w :x 6]]", "txn nil -> [[:r :x 5]]"), "fail"},
		{"multi-register", sequential("txn [[:w :x 5]] -> nil", "txn [[:r :x nil]] -> [[:r :x 5]]"), "pass$"},
		{"cas-register --arguments invocation", sequential("write 5 -> done", "cas [5 6] -> true", "read nil -> 6"), "pass$"},
	})
}

func TestOtherOperationsKeepTheValueOfTheirInvocation(t *testing.T) {
	requireJudgements(t, []judgement{
		{"cas-register", sequential("write 5 -> :info 6", "read nil -> 5"), "pass$"},
		{"cas-register", sequential("write 5 -> :info 6", "read nil -> 6"), "fail"},
		{"cas-register", sequential("write 5", "cas nil -> :fail nil"), "pass$"},
		{"cas-register", sequential("cas nil -> :info [5 6]"),
			`f:2: this operation may have happened, but on line 1 cas needs \[from to\]`},
	})
}

func TestKeysAndLocksAreIndependent(t *testing.T) {
	requireJudgements(t, []judgement{
		{"mutex", sequential("acquire [:a nil]", "acquire [:b nil]", "release [:a nil] -> nil", "acquire [:a nil] -> [:a 7]"), "pass"},
		{"mutex", sequential("acquire [:a nil]", "acquire [:b nil]", "acquire [:a nil]"), `fail acquire :a \(process 2, lines 5-6\)`},
		{"mutex", sequential("acquire [:a nil]", "release [:b nil]"), "fail release :b"},
		{"mutex", onKey("1", sequential("acquire nil")) + onKey(`"1"`, sequential("acquire nil")), "pass$"},
		{"mutex", sequential("acquire [:a nil]", "release nil"), "f:3: line 1 names a key and line 3 does not"},
		{"mutex", sequential("acquire [:a nil] -> [:b nil]"), `f:2: the completion is for key ":b"`},
		{"mutex", sequential("acquire nil -> [:n1 7]", "acquire nil -> [:n2 8]"), "fail"},
		{"mutex", sequential("acquire [:n1 7]", "acquire [:n2 8]"), "f:1: .* choose with --locks pair or --locks one"},
		{"mutex --locks pair", sequential("acquire [:n1 7]", "acquire [:n2 8]"), "pass$"},
		{"mutex --locks one", sequential("acquire [:n1 7]", "acquire [:n2 8]"), "fail"},
		{"multi-register", sequential("txn [1 [[:w :x 5]]]", "txn [2 [[:r :x nil]]]"), "pass$"},
		{"multi-register", sequential("txn [1 [[:w :x 5]]]", "txn [1 [[:r :x nil]]]"), "fail"},
		{"lin-kv", sequential("write [1 5]", `read ["1" nil]`, "read [1.0 nil] -> [1N 5]"), "pass"},
		{"lin-kv", onKey(":a", sequential("write [1 5]")), "f:1: the entry has the :key :a, but its :value names the key 1"},
		{"kv", onKey("1", sequential(`put "a"`)) + onKey(`"1"`, sequential(`get nil -> "a"`)), "f:3: .* whether the quotes matter"},
	})
}

func TestAViolationNamesTheReadingsThatPass(t *testing.T) {
	for _, c := range []struct{ model, file, flags string }{
		{"cas-register", sequential("write 5", "read nil"), "--nil-reads any"},
		{"lin-kv", sequential("write [1 5]", "read [1 nil]"), "--nil-reads any"},
		{"kv", onKey(`"k"`, sequential(`put "a"`, "get nil")), "--nil-reads any"},
		{"multi-register", sequential("txn [[:w :x 5]]", "txn [[:r :x nil] [:w :y 1]]"), "--nil-reads any"},
		{"cas-register", sequential("read nil -> 0", "write 0", "write 0"), "--initial 0"},
		{"cas-register", sequential("cas [7 1]", "read nil -> 1"), "--initial 7"},
		{"lin-kv", sequential("write [1 5]", "cas [2 [0 1]]"), "--initial 0"},
		{"multi-register", sequential("txn [[:r :x nil] [:r :y nil]] -> [[:r :x 0] [:r :y 0]]"), "--initial 0"},
		{"kv", onKey(`"k"`, sequential(`get nil -> "none"`)), "--initial none"},
		{"cas-register", sequential("read nil -> 0", "write 5", "read nil"), "--initial 0 --nil-reads any"},
		{"cas-register", sequential("write 5 -> :done", "read nil -> 5"), "--arguments invocation"},
		{"mutex", sequential("acquire :a", "acquire :b"), "--locks value"},
	} {
		require.Regexp(t, "^fail .*\nit passes with "+c.flags+": [^\n]+$", judged(t, c.model, c.file))
		require.Equal(t, "pass", judged(t, c.model+" "+c.flags, c.file))
	}
	requireJudgements(t, []judgement{
		{"cas-register", sequential("write [1 5]", "cas [1 [5 6]]"), "fail .*\nit passes with --model lin-kv"},
		{"cas-register", sequential("write 5", "read nil -> 0"), "fail .*$"},
		{"cas-register", sequential("write 5", "read nil", "write 6", "read nil -> 5"), "fail .*$"},
		{"cas-register", sequential("read nil -> 0", "read nil -> 1"), "fail .*$"},
		{"cas-register --nil-reads exact", sequential("write 5", "read nil"), "fail .*$"},
		{"cas-register --initial 1", sequential("read nil -> 0"), "fail .*$"},
	})
}

func TestEveryRouteCitesProcessesAndLines(t *testing.T) {
	const last = `.*\(process 2, lines 5-6\)`
	requireJudgements(t, []judgement{
		{"cas-register", sequential("write 5", "write 6", "read nil -> 5"), "fail " + last},
		{"cas-register", sequential("write 5", "write 6", "read nil -> 5", "write 5"), "fail " + last},
		{"cas-register", sequential("write 5", "write 5", "read nil -> 7"), "fail " + last},
		{"multi-register", sequential("txn [[:w :x 1]]", "txn [[:w :x 2] [:w :y 2]]", "txn [[:r :x 1] [:r :y 2]]"), "fail " + last},
		{"mutex", sequential("acquire nil", "release nil", "release nil"), "fail " + last},
		{"mutex", strings.ReplaceAll(sequential("acquire nil", "acquire nil"), "\n", ""), `fail .*process 1, line 1, entries 3-4`},
	})
}

func TestNothingToJudgeIsUnknown(t *testing.T) {
	requireJudgements(t, []judgement{
		{"mutex", ":nemesis :info :start nil\n", "unknown only the nemesis acted"},
		{"mutex", "INFO jepsen.util - :nemesis :info :start nil\n", "unknown only the nemesis acted"},
		{"cas-register", sequential("write 5 -> :info 5", "read nil -> :fail nil"), "unknown no operation ended in :ok"},
		{"cas-register --nil-reads any", sequential("read nil"), "unknown no operation that ended in :ok read or wrote"},
		{"multi-register", sequential("txn []"), "unknown no operation that ended in :ok read or wrote"},
		{"cas-register", sequential("read nil"), "pass$"},
	})
}

func TestTransactionsAreSentToElle(t *testing.T) {
	file := sequential("txn [[:append :x 1]]")
	for _, name := range jepsen.ModelNames() {
		require.Regexp(t, "^f:1: .*these are transactions: .*Elle", judged(t, name, file))
	}
	require.ErrorContains(t, jepsen.RefuseTransactions(strings.NewReader(file), "f"), "use Elle")
	require.NoError(t, jepsen.RefuseTransactions(strings.NewReader(sequential("write 5")), "f"))
}
