package scenario_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func modelOf(t *testing.T, file string) *scenario.Model {
	target, s, err := scenario.Parse("f", []byte("{"+file+"}"), raft.Target, pbft.Target)
	require.NoError(t, err)
	model, err := target.Model(s)
	require.NoError(t, err)
	return &model
}

func TestTheModelSaysWhatIsNotAdmitted(t *testing.T) {
	const (
		lease = "target: raft, options: {reads: lease, check-quorum: true}, "
		bound = "it relies on clocks that keep within 5% of true speed"
	)
	for file, want := range map[string]string{
		"target: pbft, byzantine: n1":                 "",
		"target: pbft, nodes: 7, byzantine: [n1, n2]": "",
		"target: pbft, byzantine: [n1, n2]":           "2 Byzantine nodes; it tolerates 1",
		"target: raft, byzantine: n1":                 "1 Byzantine node; it tolerates none",
		"target: pbft, disk: {sync: 30ms}":            "a sync takes up to 30ms; with these options it needs them within 25ms",
		"target: raft, network: {latency: 80ms}":      "a round trip with its syncs takes up to 160ms; its time-out is 150ms",

		"target: raft, faults: [{do: wipe, node: n1}]":              "the fault wipe; it does not claim to survive that",
		"target: raft, faults: [{do: drift, node: n1, rate: -50%}]": "",
		lease + "faults: [{do: drift, node: n1, rate: -5%}]":        "",
		lease + "faults: [{do: drift, node: n1, rate: -6%}]":        "a clock's drift; " + bound,
		lease + "faults: [{do: jump, node: n1, by: 1s}]":            "",
		lease + "faults: [{do: jump, node: n1, by: 1s, at: 1s}]":    "a clock's jump; " + bound,

		"target: raft, faults: [{do: crash, node: leader, for: forever}]":           "",
		"target: raft, nodes: 2, faults: [{do: crash, node: leader, for: forever}]": "faults that never end may leave no quorum",
		lease + "faults: [{do: cut, from: all, to: n1, for: forever}]":              "",

		"target: raft, faults: [{do: cut, from: all, to: n1, for: forever}]": "a node stays partly connected for ever; " +
			"it promises no progress then",
	} {
		got := ""
		for _, b := range modelOf(t, file).Breaches() {
			got += b.Text
		}
		require.Equal(t, want, got, file)
	}
}

func TestAModelIsWithinAnotherThatIsLeftAsFar(t *testing.T) {
	twoOfFour := modelOf(t, "target: pbft, byzantine: [n1, n2]")
	threeOfSeven := modelOf(t, "target: pbft, nodes: 7, byzantine: [n1, n2, n3]")
	threeOfFour := modelOf(t, "target: pbft, byzantine: [n1, n2, n3]")
	require.False(t, twoOfFour.Within(nil))
	require.True(t, twoOfFour.Within(threeOfSeven.Breaches()))
	require.False(t, threeOfFour.Within(threeOfSeven.Breaches()))
	require.False(t, modelOf(t, "target: pbft, faults: [{do: wipe, node: n1}]").Within(threeOfFour.Breaches()))
}
