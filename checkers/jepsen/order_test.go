package jepsen_test

import (
	"strings"
	"testing"
)

// stamped adds a field to the entries of a file, one reading for each; "-" adds none.
func stamped(file, field string, readings ...string) string {
	lines := strings.SplitAfter(file, "\n")
	for i, reading := range readings {
		if reading != "-" {
			lines[i] = "{:" + field + " " + reading + ", " + lines[i][1:]
		}
	}
	return strings.Join(lines, "")
}

func TestAVerdictThatDependsOnTheOrderNeedsAChoice(t *testing.T) {
	valid, stale := sequential("write 5", "read nil -> 5"), sequential("read nil -> 5", "write 5")
	const depends = "f:3: the :time here is earlier than that on line 2, and the verdict depends on which order is true: "
	for _, readings := range [][]string{
		{"3", "4", "1", "2"},
		{"0.3", "4e-1", "-0.2", "-0.1"},
		{`"30"`, `"40"`, `"4"`, `"5"`},
		{"1700000000000000003", "1700000000000000004", "1700000000000000001", "1700000000000000002"},
		{`#inst "2024-01-01T10:00:00Z"`, `"2024-01-01T10:00:00.5Z"`, `"2024-01-01T11:00:00+02:00"`, `"2024-01-01 09:30:00"`},
	} {
		requireJudgements(t, []judgement{
			{"cas-register", stamped(valid, "time", readings...), depends + "pass by the file's, fail by that of :time"},
			{"cas-register", stamped(stale, "time", readings...), depends + "fail by the file's, pass by that of :time"},
			{"cas-register --order file", stamped(valid, "time", readings...), "pass$"},
			{"cas-register --order time", stamped(valid, "time", readings...), `fail .*\(process 1, lines 3-4\)`},
			{"cas-register --order time", stamped(stale, "time", readings...), "pass$"},
		})
	}
	partly := stamped(valid+sequential("write 6"), "time", "3", "4", "1", "2")
	requireJudgements(t, []judgement{
		{"cas-register", stamped(valid, "index", "2", "3", "0", "1"), "f:3: the :index here .* --order file or --order index"},
		{"cas-register --order index", stamped(stale, "index", "2", "3", "0", "1"), "pass$"},
		{"cas-register", partly, depends},
		{"cas-register", stamped(valid, "time", "3", "-", "1", "2"), "f:3: the :time here is earlier than that on line 1"},
		{"cas-register --order time", partly, "f:5: --order time needs a :time"},
		{"cas-register --order time", stamped(valid, "time", "2", "1", "3", "4"), "f:1: --order time needs a :time"},
	})
}

func TestTimesThatChangeNoVerdictAreLetBe(t *testing.T) {
	valid, stale := sequential("write 5", "read nil -> 5"), sequential("write 5", "write 6", "read nil -> 5")
	requireJudgements(t, []judgement{
		{"cas-register", stamped(valid, "time", "1", "3", "2", "4"), "pass$"},
		{"cas-register", stamped(stale, "time", "1", "2", "3", "4", "5", "6"), "fail"},
		{"cas-register", stamped(stale, "time", "7", "7", "7", "7", "7", "7"), "fail"},
		{"cas-register", stamped(stale, "time", "6", "5", "4", "3", "2", "1"), "fail"},
		{"cas-register", stamped(stale, "time", "-", "-", "9", "9", "1", "-"), "fail"},
		{"cas-register", stamped(valid, "time", "1", "2", `"noon"`, "4"), "pass\nthe :time on line 3 is neither a number nor a date"},
	})
}
