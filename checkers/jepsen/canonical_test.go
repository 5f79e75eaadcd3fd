package jepsen_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestValuesAreEqualOnlyIfTheyMeanTheSame(t *testing.T) {
	// Each row spells one value.
	rows := [][]string{
		{"nil", "null"}, {`"nil"`}, {"false"}, {`""`}, {"[]", "()"}, {"#{}"}, {"{}"},
		{"0", "-0", "-0.0", "0e5", "0/3"}, {"1e-400"},
		{"1", "+1", "1N", "1.0", "1.00M", "10e-1", "3/3"}, {"-1", "-1.0"}, {`"1"`, `"\u0031"`}, {":1"}, {`\1`, `\u0031`}, {"[1]"}, {"#{1}"},
		{"0.5", ".5", "1/2", "2/4", "5E-1"}, {"0.50000000000000000000001", "0.50000000000000000000001M"},
		{"1/3", "2/6"}, {"0.3333333333333333"},
		{"9007199254740993", "9007199254740993.0", "9.007199254740993e15"}, {"9007199254740992"},
		{"100000000000000000000000", "1e23"}, {"100000000000000000000001N"}, {"1e400"}, {"2e400"},
		{"##Inf", "Infinity"}, {"##-Inf", "-Infinity"}, {"##NaN", "NaN"},
		{`"\udc00"`, `"\uDC00"`}, {`"\udc01"`}, {`"\ufffd"`, "\"\ufffd\""}, {`"\\udc00"`}, {`"\ud83d\ude00"`, `"😀"`}, {`"\ude00\ud83d"`},
		{"\"\xfe\\n\"", "\"\xfe\\u000a\""}, {"\"\xff\\n\""}, {`"a/b"`, `"a\/b"`}, {`"a"`}, {`"A"`}, {`"a "`}, {":a"}, {`#"a"`},
		{`\newline`, `\u000A`}, {`#uuid "ab"`, `#uuid "AB"`}, {`"ab"`}, {"#a/Point{:x 1}"}, {"#a/Size{:x 1}"}, {"{:x 1}"},
		{`#inst "2024-01-01T10:00:00Z"`, `#inst "2024-01-01T11:00:00.000+01:00"`},
		{"#{1 2}", "#{2 1}"}, {"[1 2]", "(1, 2)", "[1 #_ #t 3 2]"}, {"[2 1]"}, {`["1 2"]`},
		{`{"a": [1, 2], "b": null}`, `{"b" nil, "a" (1 2)}`}, {`[0 {"a":1}]`, `[0 {"a" 1}]`}, {`[0 {"a" :1}]`},
	}
	for i, row := range rows {
		for j, other := range rows {
			want := "^fail"
			if i == j {
				want = "^pass"
			}
			for _, read := range other {
				file := "0 :invoke :write " + row[0] + "\n0 :ok :write " + row[0] + "\n0 :invoke :read nil\n0 :ok :read " + read + "\n"
				require.Regexp(t, want, judged(t, "cas-register", file), "%s and %s", row[0], read)
			}
		}
	}
}

func TestValuesOfUnclearMeaningAreRefusedOrNoted(t *testing.T) {
	requireJudgements(t, []judgement{
		{"cas-register", sequential("write {:a 1, :a 2}"), "f:1: a map has :a twice"},
		{"cas-register", sequential("write #{1 1N}"), "f:1: a set has 1 twice"},
		{"cas-register", sequential("write 010"), "f:1: 010 starts with a zero"},
		{"cas-register", sequential("write 1/0"), "f:1: 1/0 is not a value"},
		{"cas-register", sequential("write 1e999999999"), "f:1: 1e999999999 has more than 10000 digits"},
		{"cas-register", sequential(`write "\u12"`), "f:1: a string has a bad escape"},
		{"cas-register", sequential("write 1", "read nil -> 1.0"), "pass\n1.0 counts as equal to the integer; to Knossos they differ$"},
		{"kv", onKey(`"k"`, sequential("put 1", `get nil -> "1"`)), `f:4: .* whether the quotes matter in 1 and "1"`},
		{"kv", onKey(`"k"`, sequential("put 1", "get nil -> 1", `put "a"`)), "pass$"},
		{"kv", onKey(`"k"`, sequential("append 1", "append 2.50", `get nil -> "12.50"`)), "pass"},
		{"kv", onKey(`"k"`, sequential(`put "\udc00"`, `get nil -> "\udc01"`)), "fail"},
	})
}
