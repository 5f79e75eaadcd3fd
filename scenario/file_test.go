package scenario_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/targets/raft"
)

const clean = `format: 1
target: raft
seed: 4711
nodes: 3
options: {reads: local}
network: {latency: 1ms..10ms, loss: 1%}
workload: {service: kv, clients: 2, operations: 6}
faults:
  - {when: leads, nth: 1, after: 2ms, do: isolate, node: that, for: 2s}
  - {at: 1.2s, do: crash, node: leader, for: 100ms}
  - {do: drop, from: n1, to: n3, message: AppendEntries, nth: 4}
  - {do: partition, side: [n1, c2]}
`

func TestAFileAsPeopleSaveIt(t *testing.T) {
	_, want, err := scenario.Parse("clean", []byte(clean), raft.Target)
	require.NoError(t, err)
	for name, file := range map[string]string{
		"saved again":     string(scenario.Marshal(raft.Target, want)),
		"Windows":         "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines":     "---\n# a comment\n" + strings.ReplaceAll(clean, "\n", "  \n\n") + "---\n",
		"upper case":      strings.ToUpper(clean),
		"nobody faulty":   clean + "byzantine: None\n",
		"a list in words": strings.Replace(clean, "[n1, c2]", `"n1, c2"`, 1),
	} {
		_, got, err := scenario.Parse(name, []byte(file), raft.Target)
		require.NoError(t, err)
		require.Equal(t, want, got, name)
	}
}

func TestAMistakeIsNamedWithItsLine(t *testing.T) {
	for _, c := range []struct{ old, now, want string }{
		{"nodes:", "nods:", `f:4: unknown key "nods"; did you mean "nodes"?`},
		{"target:", "targt:", `f:2: unknown key "targt"; did you mean "target"?`},
		{"target: raft", "target: rafr", `f:2: unknown target "rafr"; did you mean "raft"?`},
		{"format: 1", "format: 2", "f:1: the file has format 2"},
		{"nodes: 3", "nodes: 0", "f:4: raft runs with 1 to"},
		{"nodes: 3", "nodes: [3]", "f:4: nodes takes a single value"},
		{"nodes: 3", "nodes: 3\nNodes: 5", `f:5: "nodes" is given twice`},
		{"seed: 4711", "seed: 9007199254740992", "f:3: seed 9007199254740992 is above the highest"},
		{"reads: local", "raeds: local", `f:5: unknown raft option "raeds"; did you mean "reads"?`},
		{"reads: local", "reads: locl", `f:5: option reads: unknown value "locl"; did you mean "local"?`},
		{"1%", "0.01", `f:6: loss: "0.01" is not a percentage`},
		{"at: 1.2s", "at: 1.2", `f:10: at: "1.2" is not a duration`},
		{"do: crash", "do: crsh", `f:10: unknown fault "crsh"; did you mean "crash"?`},
		{"to: n3", "to: n4", "f:11: there is no n4"},
		{"operations: 6", "operations: [{do: pot}]", `f:7: unknown operation "pot"`},
		{"c2]}\n", "c2]}\n---\ntarget: raft\n", "f:13: a file holds one scenario"},
		{"c2]}\n", "c2", "f:12: did not find expected"},
		{"node: leader,", "node: leader", "f:10: did not find expected ',' or '}'"},
		{"  - {at", "\t- {at", "f:10: found character that cannot start any token; indent with spaces"},
		{"do: crash", "do:crash", `f:10: unknown key "do:crash"; a space must follow the colon`},
		{"[n1, c2]", "n1, c2", `f:12: unknown key "c2"; several nodes go in brackets`},
		{"nodes: 3", "loss: 1%", `f:4: the key "loss" belongs under network`},
		{clean, "", "f: the scenario names no target"},
		{clean, "hello", "f:1: a scenario takes keys with values"},
	} {
		_, _, err := scenario.Parse("f", []byte(strings.Replace(clean, c.old, c.now, 1)), raft.Target)
		require.ErrorContains(t, err, c.want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(clean))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, s, err := scenario.Parse("f", data, raft.Target)
		if err != nil {
			return
		}
		saved := scenario.Marshal(raft.Target, s)
		_, again, err := scenario.Parse("f", saved, raft.Target)
		require.NoError(t, err)
		require.Equal(t, string(saved), string(scenario.Marshal(raft.Target, again)))
	})
}

func TestAZeroIsNotReadAsLeftOut(t *testing.T) {
	for written, want := range map[string]string{
		"calm: 0s":                     "f:2: calm cannot be 0s",
		"budget: 0":                    "budget cannot be 0",
		"workload: {timeout: 0s}":      "timeout cannot be 0s",
		"workload: {outstanding: 0}":   "outstanding cannot be 0",
		"network: {links: [{to: }]}":   "to is empty",
		"network: {links: [{loss: }]}": "loss is empty",

		"faults: [{do: crash, node: n1, for: 0}]":                "for cannot be 0",
		"faults: [{do: crash, node: []}]":                        "node is empty",
		"faults: [{do: crash, node: n1, when: ''}]":              "when is empty",
		"faults: [{do: crash, node: n1, when: leads, on: []}]":   "on is empty",
		"faults: [{do: crash, node: n1, when: leads, times: 0}]": "times cannot be 0",
		"faults: [{do: drop, nth: 0}]":                           "nth cannot be 0: it counts from 1",
		"faults: [{do: drop, from: []}]":                         "from is empty",
		"faults: [{do: drop, from: ','}]":                        "from is empty",
		"faults: [{do: drop, from: ['']}]":                       "each item of from takes one name or role",
		"faults: [{do: drop, to: ~}]":                            "to is empty",
		"faults: [{do: drop, message: ''}]":                      "message is empty",
		"faults: [{do: drop, chance: }]":                         "chance is empty",
		"faults: [{do: delay, by: 0s}]":                          "delay needs by, a time above 0s",
		"faults: [{do: drift, node: n1, rate: 0%}]":              "rate cannot be 0%",
		"faults: [{do: flap, side: n1, every: 0s}]":              "every cannot be 0s",
		"faults: [{do: crash, node: n1, chance: 0%}]":            "crash takes no message",
	} {
		_, _, err := scenario.Parse("f", []byte("target: raft\n"+written), raft.Target)
		require.ErrorContains(t, err, want, written)
	}

	file := "{target: raft, network: {links: [{latency: 0s, loss: 0%}]}, faults: [{do: drop, chance: 0%, at: 0s}]}"
	_, s, err := scenario.Parse("f", []byte(file), raft.Target)
	require.NoError(t, err)
	require.Equal(t, []network.Link{{Latency: sim.Instant, Loss: sim.Never}}, s.Network.Links)
	require.Equal(t, []faults.Fault{{Do: "drop", Chance: sim.Never}}, s.Faults)
	_, again, err := scenario.Parse("f", scenario.Marshal(raft.Target, s), raft.Target)
	require.NoError(t, err)
	require.Equal(t, s, again)
}

func TestAZeroThatMeansTheSameIsTaken(t *testing.T) {
	file := `{target: raft, spares: 0, byzantine: [], options: {}, faults: [], disk: {sync: 0s},
		network: {loss: 0%, delay-by: 0s, links: []}, workload: {attempts: 0, roam: 0%}}`
	_, s, err := scenario.Parse("f", []byte(file), raft.Target)
	require.NoError(t, err)
	require.Equal(t, string(scenario.Marshal(raft.Target, scenario.New(raft.Target))), string(scenario.Marshal(raft.Target, s)))
}

func TestAliasesHaveALimit(t *testing.T) {
	aliased := func(names, times int) []byte {
		first := "- &f {do: crash, node: [" + strings.Repeat("n1,", names) + "n2]}\n"
		return []byte("target: raft\nfaults:\n" + first + strings.Repeat("- *f\n", times))
	}
	_, s, err := scenario.Parse("f", aliased(10, 2000), raft.Target)
	require.NoError(t, err)
	require.Len(t, s.Faults, 2001)

	_, _, err = scenario.Parse("f", aliased(20_000, 2000), raft.Target)
	require.ErrorContains(t, err, "f:53: with *f, the file's aliases stand for over 1,000,000 values")
	_, _, err = scenario.Parse("f", aliased(20_000, 0), raft.Target)
	require.ErrorContains(t, err, "f:3: node: a list has at most 2,000 names and roles")
	_, _, err = scenario.Parse("f", []byte("target: raft\nfaults: &all [*all]"), raft.Target)
	require.ErrorContains(t, err, "aliases stand for over")
}
