package jepsen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"
	utf "golang.org/x/text/encoding/unicode"

	"github.com/quorumsim/quorumsim/checkers/jepsen"
	"github.com/quorumsim/quorumsim/checkers/linear"
)

// spellings are one history: a write, a failed CAS, a CAS that timed out, and a read.
var spellings = map[string]string{
	"bare maps": `{:process 0, :type :invoke, :f :write, :value 1}
{:process :nemesis, :type :info, :f :start, :value {"n1" #{"n2"}}}
{:process 0, :type :ok, :f :write, :value 1}
{:process 1, :type :invoke, :f :cas, :value [3 4]}
{:process 1, :type :fail, :f :cas, :value [3 4]}
{:process 1, :type :invoke, :f :cas, :value [1 2]}
{:process 1, :type :info, :f :cas, :value :timed-out}
{:process 0, :type :invoke, :f :read, :value nil}
{:process 0, :type :ok, :f :read, :value 2}
`,
	"a list, as Clojure prints and people edit": `; a comment
(#jepsen.history.Op{:value +1, :f :write, :type :invoke, :process 0}
 {:process :disk-nemesis :type :info :f :write} {:process 0 :type :OK :f :write}
 #_ {:process 7, :type :ok, :f :read} ; was wrong
 {:process 1, :type :invoke, :f :cas, :value (3 4)}
 {:process 1, :type :fail, :f :cas, :error #object[java.lang.Error 0x1f "a \"b\"
c" \] ##NaN 1/2], :at #inst "2020-01-01",
  :exception {:pattern #"\d+\"", :fn #'jepsen.core/run!, :out "` + "\x1b" + `[31mdown\n"}}
 {:process 1, :type :invoke, :f :cas, :value [1N 2]} {:process 1, :type :info, :f :cas}
 {"type" :invoke, "process" 0, "f" :read}
 {:process 0, :type :ok,
  :f :read, :value 2})
`,
	"a JSON array": `[
  {"process": 0, "type": "invoke", "f": "write", "value": 1.0},
  {"process": "nemesis", "type": "info", "f": "start", "value": {"n1": ["n2"]}},
  {"process" :0, "type" :"ok", "f":"write", "value":1},
  // a comment
  {"Process": "1", "Type": ":invoke", "F": "CAS", "Value": [3, 4]},
  {"process": 1, "type": "fail", "f": "cas", "error": "\u00e9\/"},
  {"process": 1, "type": "invoke", "f": "cas", "value": [1, 2]},
  {"process": 1, "type": "info", "f": "cas", "value": null},
  {"value":null, "process": 0, "type": "invoke", "f": "read"},
  {"process": 0, "type": "ok", "f": "read", "value": 2}
]
`,
	"a log": `[main] Running test
INFO  jepsen.util - 0	:invoke	:write	1
INFO  jepsen.util - :nemesis	:info	:start	Cut off {:n1
2020-01-01 10:00:00,000{GMT}	INFO	[jepsen worker 0] jepsen.util: 0	:ok	:write	1
INFO [2024-01-01 10:00:00,000] jepsen worker 1 - jepsen.print 1   :invoke :cas    [3 4]
INFO  jepsen.util - Relative time begins now
1	:fail	:cas	[3 4]	it said "no
1	:invoke	:cas	[1 2]
1	:info	:cas	:timed-out
0	:invoke	:read	nil
2020-01-01 10:00:01,000 INFO read 5 keys
{:valid? true, :last {:process 0, :type :ok, :f :read, :value 2},
 :by-type {:ok {:read 1}},
 :ops
 [{:process 0, :type :ok, :f :read, :value 2}],
 :results
 {:a 0,
  1
  {:valid? true}}}
0	:ok	:read	2
`,
}

func TestEverySpellingAndSavingGivesTheSameOperations(t *testing.T) {
	want := []linear.Op{
		{Client: 0, Kind: linear.Put, Value: "1", Call: 1, Return: 3},
		{Client: 1, Kind: linear.CAS, Expect: "1", Value: "2", Call: 6, Return: linear.Pending},
		{Client: 0, Kind: linear.Get, Result: "2", Call: 8, Return: 9},
	}
	for name, file := range spellings {
		wide, err := utf.UTF16(utf.LittleEndian, utf.UseBOM).NewEncoder().String(file)
		require.NoError(t, err)
		for saving, saved := range map[string]string{
			"as it is": file, "CRLF": strings.ReplaceAll(file, "\n", "\r\n"), "CR": strings.ReplaceAll(file, "\n", "\r"),
			"byte-order mark": "\ufeff" + file, "UTF-16": wide, "no last newline": strings.TrimSpace(file),
			"blank lines": strings.ReplaceAll(file, "\n", "\n \n"), "comments": "# saved by hand\n" + file + "; the end",
		} {
			h, err := jepsen.Read(strings.NewReader(saved), "f", model(t, "cas-register"))
			require.NoError(t, err, "%s, %s", name, saving)
			require.Equal(t, want, h.Ops, "%s, %s", name, saving)
			require.Equal(t, 4, h.Invoked)
		}
	}
}

func TestLinesAreCountedHoweverTheyEnd(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		h, err := jepsen.Read(strings.NewReader(strings.ReplaceAll(spellings["bare maps"], "\n", end)), "f", model(t, "cas-register"))
		require.NoError(t, err)
		require.Equal(t, []jepsen.Lines{{Call: 1, Return: 3}, {Call: 6, Return: 7}, {Call: 8, Return: 9}}, h.Lines)
	}
}

func TestBadFilesNameLineAndCause(t *testing.T) {
	const read = "{:process 0, :type :invoke, :f :read}\n"
	for _, c := range []struct{ model, file, want string }{
		{"cas-register", "", "f:1: no operation"},
		{"cas-register", "; nothing\n[]", "f:2: no operation"},
		{"cas-register", "name,value\n", "f:1: no operation"},
		{"cas-register", `{"process":"c1","type":"invoke","f":"read"}`, "with integers as processes"},
		{"cas-register", read + "{:process 0, :type :ok, :f :re", "f:2: this entry or its list is not finished"},
		{"cas-register", read + `{:process "c1", :type :invoke, :f :read}`, `f:2: the process "c1" invokes :read as a client does`},
		{"cas-register", "[" + read, "f:1: this entry or its list is not finished"},
		{"cas-register", "0 :invoke :read nil\n0 :ok :read", "f:2: this entry or its list is not finished"},
		{"mutex", "0 :invoke :acquire\n0 :ok :acquire\n", "f:1: the line ends before PROCESS :TYPE :F VALUE is complete"},
		{"cas-register", "0 :invoke :read nil\nINFO jeps", "f:2: the last line is neither an entry nor finished"},
		{"cas-register", "0 :invoke :read nil\n0 :ok :read ni", "f:2: ni is not a value"},
		{"cas-register", read + "{:process 1, :type :ok, :f :read}", "f:2: process 1 completes :read without an invocation"},
		{"cas-register", read + read, "f:2: process 0 invokes while its operation of line 1 is still open"},
		{"cas-register", read + "{:process 0, :type :ok, :f :write}", "f:2: process 0 completes :write, but line 1 invoked something else"},
		{"cas-register", read + "{:process 0, :type :done, :f :read}", "f:2: the :type must be invoke, ok, fail or info, found :done"},
		{"cas-register", "{:type :invoke, :f :read}", "f:1: the entry has no :process"},
		{"cas-register", "{:process 0, :process 1}", "f:1: the entry has :process twice"},
		{"cas-register", "{:process 0, :type}", "f:1: a map has a key without a value"},
		{"cas-register", `{"process": 0, "type" "ok"}`, `f:1: a colon must follow the key "type"`},
		{"cas-register", read + "]", `f:2: unexpected ']'`},
		{"cas-register", read + "17", "f:2: expected an entry"},
		{"cas-register", "{:process 0, :type :invoke, :f :write}", "f:1: :write has no :value"},
		{"cas-register", "{:process 0, :type :invoke, :f :cas, :value 1}", "f:1: cas needs [from to], found 1"},
		{"cas-register", "{:process 0, :type :invoke, :f :read, :value [1 nil]}", "use the model lin-kv"},
		{"cas-register", "{:process 0, :type :invoke, :f :read, :key 1}", "only the models kv and mutex read"},
		{"cas-register", "{:error " + strings.Repeat("[", 1000), "f:1: values are nested more than 100 deep"},
		{"cas-register", "{:error [" + strings.Repeat("1 ", 1<<20), "f:1: an entry holds more than 1048576 items"},
		{"mutex", read, "f:1: the model mutex has no operation :read; it has acquire, release"},
		{"lin-kv", read, "f:1: lin-kv needs a :value of [key value], found nothing"},
		{"lin-kv", "0 :invoke :read [1 nil]\n0 :ok :read [2 5]\n", `f:2: the completion is for key "2", but its invocation for "1"`},
		{"kv", "{:process 0, :type :invoke, :f :get}", "f:1: kv needs a :key"},
		{"kv", "{:process 0, :type :invoke, :f :put, :key 1, :value [1]}", "f:1: the values of kv are strings"},
		{"multi-register", "0 :invoke :txn [[:append :x 1]]\n", "f:1: found the step :append; these are transactions"},
		{"multi-register", "0 :invoke :txn [[:r :x]]\n", "[:read key value] and [:write key value], found a list of 2"},
		{"multi-register", "0 :invoke :txn [[:r :x nil]]\n0 :ok :txn []\n", "f:2: the completion has other steps"},
	} {
		_, err := jepsen.Read(strings.NewReader(c.file), "f", model(t, c.model))
		require.ErrorContains(t, err, c.want)
	}
}

func TestEveryCutOfAListIsRefused(t *testing.T) {
	file := strings.TrimSpace(spellings["a JSON array"])
	for n := range len(file) {
		_, err := jepsen.Read(strings.NewReader(file[:n]), "f", model(t, "cas-register"))
		require.Error(t, err, "cut at %d", n)
	}
}

func TestHugeFileIsRefusedUnread(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "huge"))
	require.NoError(t, err)
	require.NoError(t, file.Truncate(1<<30+1))
	_, err = jepsen.Read(file, "f", model(t, "kv"))
	require.EqualError(t, err, "f: the history is larger than 1 GiB, which is the limit")
	require.NoError(t, file.Close())
}

func TestAWriteMayNameItsValueOnlyWhenItCompletes(t *testing.T) {
	for name, file := range map[string]string{
		"cas-register": "0 :invoke :write nil\n0 :ok :write 3\n0 :invoke :write nil\n0 :ok :write nil\n",
		"lin-kv":       "0 :invoke :write [1 nil]\n0 :ok :write [1 3]\n0 :invoke :write [1 nil]\n0 :ok :write nil\n",
	} {
		h, err := jepsen.Read(strings.NewReader(file), "f", model(t, name))
		require.NoError(t, err)
		require.Equal(t, []string{"3", "nil"}, []string{h.Ops[0].Value, h.Ops[1].Value}, name)
	}
}

func FuzzRead(f *testing.F) {
	for _, file := range spellings {
		f.Add(file, uint8(0))
	}
	f.Add("0 :invoke :cas [1 [2 3]]\n0 :ok :cas [1 [2 3]]\n", uint8(1))
	f.Add(`{:process 0 :type :invoke :f :append :key "k" :value "a\n"}{:process 0 :type :ok :f :append}`, uint8(2))
	f.Add("0 :invoke :txn [[:r :x nil] [:w :y 1]]\n0 :ok :txn [[:r :x 2] [:w :y 1]]\n", uint8(3))
	f.Add("0 :invoke :acquire nil\n0 :ok :acquire nil\n1 :invoke :release nil\n", uint8(4))
	f.Add(`{"process":0,"type":"invoke","f":"read","time":2.5}{"process":0,"type":"ok","f":"read","value":"\ud800","time":1}`, uint8(0))
	f.Fuzz(func(t *testing.T, file string, which uint8) {
		names := jepsen.ModelNames()
		h, err := jepsen.Read(strings.NewReader(file), "f", model(t, names[int(which)%len(names)]))
		var words string
		if err != nil {
			words = err.Error()
			require.Regexp(t, `^f:\d+: `, words)
		} else {
			require.Len(t, h.Lines, len(h.Ops))
			report, err := h.Check(10_000)
			words = fmt.Sprint(report.Reason, report.Notes, err)
		}
		require.False(t, strings.ContainsFunc(words, unicode.IsControl), "%q", words)
	})
}
