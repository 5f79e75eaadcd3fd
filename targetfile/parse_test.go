package targetfile

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/scenario"
)

// programs are lines 1 and 2 of most files here.
const programs = "client: {go: ./client}\nnode: {go: ./server}\n"

func described(t *testing.T, text string) *scenario.Target {
	t.Helper()
	f, err := Parse("dir/my store.yaml", []byte(text))
	require.NoError(t, err)
	target, err := f.Assemble(Parts{})
	require.NoError(t, err)
	return target
}

func prepared(t *testing.T, target *scenario.Target) scenario.System {
	t.Helper()
	if target.Unavailable != nil {
		t.Skip(target.Unavailable)
	}
	system, err := target.Prepare(scenario.New(target))
	require.NoError(t, err)
	return system
}

func TestDefaults(t *testing.T) {
	target := described(t, programs)
	assert.Equal(t, "my-store", target.Name)
	assert.Equal(t, []int{3}, target.Nodes.Draw)
	assert.Equal(t, "posix", target.Options[0].Default)
	system := prepared(t, target)
	assert.Equal(t, time.Second, system.Timeout)
	assert.Equal(t, 100*time.Second, system.Deadline)
	assert.Equal(t, time.Minute, prepared(t, described(t, programs+"timeout: 50ms")).Deadline)
}

func TestKeysReachTheTarget(t *testing.T) {
	target := described(t, programs+`
name: kv
nodes: [5, 3]
deadline: 7s
filesystem: EXT4
excludes: Pause
words: {epoch: term}
observe:
  - {log: 'leader at (\d+)', is: Leads}
  - {log: 'compacted to (\d+)', is: compacts, text: 'compacts up to {index}'}
`)
	assert.Equal(t, "kv", target.Name)
	assert.Equal(t, []int{5, 3}, target.Nodes.Draw)
	assert.Equal(t, "ext4", target.Options[0].Default)
	assert.Equal(t, "term", target.Words.Epoch)
	assert.Contains(t, target.Marks, scenario.Mark{Name: "compacts", Text: "compacts up to {index}"})
	system := prepared(t, target)
	assert.Equal(t, 7*time.Second, system.Deadline)
	assert.Contains(t, system.Excludes, "pause")
}

func TestAFileIsReadHoweverItWasSaved(t *testing.T) {
	const plain = "nodes: 5\nnode:\n  go: ./server\n  files:\n    a.conf: |\n      x\n      y\nclient:\n  go: ./client\n"
	for name, text := range map[string]string{
		"mark of byte order": "\ufeff" + plain,
		"CRLF":               strings.ReplaceAll(plain, "\n", "\r\n"),
		"capitals":           strings.NewReplacer("node", "Node", "go:", "GO:", "files", "FILES").Replace(plain),
		"blank lines":        "\n\n---\n" + strings.ReplaceAll(plain, "\nnode", "\n\n\nnode") + "\n\n",
	} {
		f, err := Parse("a.yaml", []byte(text))
		require.NoError(t, err, name)
		assert.Equal(t, []int{5}, f.Nodes, name)
		assert.Equal(t, Program{Go: "./server", Files: map[string]string{"a.conf": "x\ny\n"}}, f.Node, name)
	}
}

func TestOptionsTakeTheTypeOfTheirValues(t *testing.T) {
	for written, want := range map[string]struct {
		usual        string
		draw         []string
		takes, never string
	}{
		"True":                           {"true", nil, "off", "2"},
		"[100, 5, 5]":                    {"100", []string{"100", "5", "5"}, "2000000000", "-1"},
		"-1":                             {"-1", nil, "-7", "x"},
		"[0, 1000ms]":                    {"0s", []string{"0s", "1s"}, "3s", "x"},
		"[2m, always]":                   {"2m", []string{"2m", "always"}, "ALWAYS", "3m"},
		"[off, on]":                      {"off", []string{"off", "on"}, "on", "true"},
		"0600":                           {"0600", nil, "0600", "600"},
		"{choices: [4, 8]}":              {"4", nil, "8", "6"},
		"{default: a, choices: [b, a]}":  {"a", nil, "b", "c"},
		"{default: a, draw: b, doc: hm}": {"a", []string{"b"}, "b", "c"},
	} {
		o, err := described(t, programs+"options:\n  mine: "+written).Option("mine")
		require.NoError(t, err)
		assert.Equal(t, want.usual, o.Default, written)
		assert.Equal(t, want.draw, o.Draw, written)
		_, err = o.Parse(want.takes)
		assert.NoError(t, err, written)
		_, err = o.Parse(want.never)
		assert.Error(t, err, written)
	}
}

func TestMistakesAreToldWithTheirLines(t *testing.T) {
	const node = "client: {go: ./client}\nnode:\n  go: ./server\n"
	for _, c := range []struct{ start, text, want string }{
		{" ", "", "a.yaml:1: the node needs its main package"},
		{" ", "node: {go: ./server}", "a.yaml:1: the client needs its main package, as in `client: {go: ./client}`; a target without"},
		{" ", "target: raft\nseed: 3", "a.yaml: this is a scenario, not a target file"},
		{" ", "- a", "a.yaml:1: a target takes keys with values"},
		{" ", "#" + strings.Repeat("x", 1<<20), "a.yaml: a target file is at most 1 MB"},
		{node, "  wasm: a.wasm", "a.yaml:4: wasm is not supported"},
		{node, "  bridge: [python3]", "a.yaml:4: bridge is not supported"},
		{node, "  arg: [a]", `a.yaml:4: unknown key "arg"; did you mean "args"?`},
		{node, "  args: --a --b", "a.yaml:4: args takes a list"},
		{node, "  args: [--name={{.Name}}]", "; put a template in single quotes"},
		{node, "  args:\n  - a\n  - {{.Name}}", "a.yaml:6: each of the args takes a single value; put a template in single quotes"},
		{node, "  args:\n  - a\n  - '{{.Names}}'", `a.yaml:6: in the template: unknown field "Names"; did you mean "Name"?`},
		{node, "  args: ['{{if .Joins}}{{.Peers}}{{end}}']", `a.yaml:4: in the template: unknown field "Peers"`},
		{node, "  args: ['{{if not .a}}{{.bb}}{{end}}']\noptions: {a: true}", `a.yaml:4: in the template: unknown field "bb"`},
		{node, "  args: ['{{.a-b}}']\noptions: {a-b: 1}", "write the - in an option's name as _"},
		{node, "  args: ['{{Name}}']", "a field begins with a dot"},
		{node, "  env:\n    a: b\n    A: '{{if}}'", "a.yaml:6: in the template: missing value for if"},
		{node, "  env: {A=B: c}", `a.yaml:4: "A=B" cannot name a variable`},
		{node, "  files:\n    a.conf: |\n      one\n      {{.Two}}", `a.yaml:7: in the template: unknown field "Two"`},
		{node, "  files: {../a: b}", `a.yaml:4: "../a" is not inside the program's folder`},
		{node, "  files: {a: b, ./a: c}", "a.yaml:4: the file a is given twice"},
		{node, "  copy: /a", `a.yaml:4: "/a" is not beside the target file`},
		{"", "args: [a]", `a.yaml:3: the key "args" belongs under node`},
		{"", "name: a/b", `a.yaml:3: "a/b" cannot name a target`},
		{"", "nodes: 0", "a.yaml:3: a cluster has 1 to 64 nodes, not 0"},
		{"", "nodes: []", "a.yaml:3: nodes is empty"},
		{"", "nodes: three", `a.yaml:3: nodes: "three" is not a whole number`},
		{"", "timeout: 0", "a.yaml:3: timeout cannot be 0"},
		{"", "timeout: 5", "a.yaml:3: timeout: "},
		{"", "timeout: 1ns", "a.yaml:3: timeout must be from 1ms to 1h"},
		{"", "deadline: 1ms", "a.yaml:3: deadline must be at least the timeout, 1s"},
		{"", "date: 01/02/2030", `a.yaml:3: date: "01/02/2030" is not a date such as 2030-01-31`},
		{"", "date: 2500-01-01", "a.yaml:3: date must be in the years"},
		{"", "filesystem: ext3", `a.yaml:3: unknown filesystem "ext3"; did you mean "ext4"?`},
		{"", "service: queue", `a.yaml:3: unknown service "queue"`},
		{"", "options: {Nodes: 3}", `a.yaml:3: the name "Nodes" is taken`},
		{"", "options: {a-b: 1, a_b: 2}", `a.yaml:3: the name "a_b" is taken`},
		{"", "options: {a.b: 1}", `a.yaml:3: "a.b" cannot name an option`},
		{"", "options:\n  a:", "a.yaml:4: the option a needs a default"},
		{"", "options:\n  a: {default: x, choices: [y]}", `a.yaml:4: the option a has the value "x", which is not among its choices`},
		{"", "excludes: [crash, partion]", `a.yaml:3: unknown fault "partion"; did you mean "partition"?`},
		{"", "paths: ['[']", `a.yaml:3: "[" is not a pattern`},
		{"", "refuse: statx, prctl", `a.yaml:3: "statx, prctl" is not the name of a system call`},
		{"", "actions: [crash]", `a.yaml:3: the name "crash" is taken`},
		{"", "observe: [{log: a}]", "a.yaml:3: a rule needs log and is"},
		{"", "observe: [{log: '(', is: leads}]", "a.yaml:3: log is a regular expression: missing closing )"},
		{"", "observe: [{log: '(a)', is: leader}]", `a.yaml:3: unknown meaning "leader"; did you mean "leads"?`},
		{"", "observe: [{log: '(a)(b)', is: leads}]", "a.yaml:3: leads takes 1 group, and log has 2"},
		{"", "observe: [{log: '(a)', is: leads, text: b}]", "a.yaml:3: text is for a mark"},
		{"", "observe: [{log: '()()()()', is: mine}]", "a.yaml:3: a mark takes at most 3 groups"},
		{"", "observe: [{log: a, is: mine, text: 'at {n}'}]", "a.yaml:3: text has 1 placeholder, and log has 0 groups"},
		{"", "observe: [{log: a, is: receives}]", `a.yaml:3: "receives" is a trigger`},
		{"", "observe: [{log: a, is: may-exit, if: filesystem}]", `a.yaml:3: if names an option that is true or false`},
	} {
		text := strings.TrimLeft(cmp.Or(c.start, programs), " ") + c.text
		_, err := Parse("a.yaml", []byte(text))
		assert.ErrorContains(t, err, c.want, "%.100s", c.text)
	}
}

func TestAFileFromGoIsCheckedToo(t *testing.T) {
	_, err := File{Name: "kv", Node: Program{Go: "./a", Args: []string{"{{.X}}"}}, Client: Program{Go: "./b"}}.Target(".")
	assert.ErrorContains(t, err, `target kv: in the template: unknown field "X"`)
}

func TestProgramsRunOnlyOnLinux(t *testing.T) {
	assert.NoError(t, CheckPlatform("linux", "arm64"))
	assert.ErrorContains(t, CheckPlatform("darwin", "arm64"), "not on darwin/arm64")
	assert.Error(t, CheckPlatform("linux", "386"))
}
