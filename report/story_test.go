package report_test

import (
	"flag"
	"os"
	"os/exec"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/internal/testbed/suite"
	"github.com/quorumsim/quorumsim/internal/testbed/toy"
	"github.com/quorumsim/quorumsim/internal/tools/zoo"
	"github.com/quorumsim/quorumsim/report/internal/story"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

var rewrite = flag.Bool("rewrite", false, "write the stories in testdata anew")

func requireGolden(t *testing.T, name, story string) {
	t.Helper()
	require.NotEmpty(t, story, "testdata/%s.yaml no longer fails", name)
	path := "testdata/" + name + ".txt"
	if *rewrite {
		require.NoError(t, os.WriteFile(path, []byte(story+"\n"), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, string(want), story+"\n", "if the new story is as good, run: go test ./report -rewrite")
}

func load(t *testing.T, name string) (*scenario.Target, *scenario.Scenario) {
	t.Helper()
	target, s, err := scenario.Load("testdata/"+name+".yaml", raft.Target, pbft.Target)
	require.NoError(t, err)
	return target, s
}

func TestGoldenStories(t *testing.T) {
	for _, name := range []string{"lost-vote", "equivocation"} {
		t.Run(name, func(t *testing.T) {
			target, s := load(t, name)
			requireGolden(t, name, suite.RequireTruth(t, target, s))
		})
	}
}

func TestGoldenStoryOfFigure8(t *testing.T) {
	t.Parallel()
	bugs, err := zoo.Load("../testdata/zoo", "raft-figure-8")
	require.NoError(t, err)
	builder, err := zoo.NewBuilder(t.Context(), "./testdata/planted")
	require.NoError(t, err)
	defer builder.Close()
	program, err := builder.Build(t.Context(), bugs[0])
	require.NoError(t, err)
	story, err := exec.CommandContext(t.Context(), program, "testdata/figure-8.yaml").CombinedOutput()
	require.NoError(t, err, "%s", story)
	requireGolden(t, "figure-8", string(story))
}

func TestStories(t *testing.T) {
	for name, c := range map[string]struct {
		flaw toy.Flaw
		want []string
	}{
		"contradicting operations": {toy.None, []string{`c1#1 returns: put .*answered by n1`, `n2 serves c2`, `c2#1 returns: get `}},
		"panic":                    {toy.Panics, []string{`n2 receives Gossip`, `panics in toy.\(\*node\).Receive \(toy.go:\d+\)`}},
		"own invariant":            {toy.BreaksInvariant, []string{`n2 receives Gossip`, `n1 ends with role`, `n2 ends with role`}},
	} {
		t.Run(name, func(t *testing.T) {
			target := toy.Target(c.flaw, 0)
			story := suite.RequireTruth(t, target, toy.Scenario(target, 20*time.Millisecond))
			for _, want := range append(c.want, `\\x1b\[2J`) {
				assert.Regexp(t, want, story)
			}
		})
	}
}

func TestStallSaysWhoWaitsForWhat(t *testing.T) {
	target, s, err := scenario.Parse("stall", []byte(`
target: raft
nodes: 2
options: {fsync: false}
workload: {clients: 1, operations: []}
faults: [{when: commits, after: 20ms, do: crash, node: follower, for: 10ms}]
`), raft.Target)
	require.NoError(t, err)
	story := suite.RequireTruth(t, target, s)
	for _, want := range []string{
		`crashes, losing \d+ unsynced writes`,
		`ends with role follower;.*log empty`,
		`keeps sending AppendReply to n., lately: .*no match at 1`,
	} {
		assert.Regexp(t, want, story)
	}
}

func TestPassingRunHasNoStory(t *testing.T) {
	assert.Empty(t, suite.Tell(t, raft.Target, scenario.New(raft.Target)))
}

func TestLongRunKeepsTheWindowAroundItsFailure(t *testing.T) {
	target := toy.Target(toy.None, 0)
	s := toy.Scenario(target, 125*time.Second)
	s.Calm = 130 * time.Second
	r, err := recording.Record(target, s)
	require.NoError(t, err)
	assert.Equal(t, recording.Window, r.LastStep-r.FirstStep+1)
	assert.Less(t, r.LastStep, r.Result.Events)
	leads := func(e recording.Event) bool { return e.Observes(trace.Leads) }
	assert.True(t, slices.ContainsFunc(r.Events[:5], leads), "an early leader is kept")
	lines := story.Tell(r)
	assert.True(t, lines[len(lines)-2].Breaks)
	assert.Contains(t, lines[len(lines)-1].Text, "most of the first")
}
