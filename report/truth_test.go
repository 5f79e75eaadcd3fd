package report_test

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/examples/primarybackup"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/testbed/suite"
	"github.com/quorumsim/quorumsim/internal/testbed/toy"
	"github.com/quorumsim/quorumsim/internal/testbed/unruly"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// wrapped returns a target whose nodes are wrapped, which hides their own kinds of fault.
func wrapped(target *scenario.Target, wrap func(*sim.Env, sim.Node) sim.Node) *scenario.Target {
	changed := *target
	changed.Faults = nil
	changed.Setup = func(c *scenario.Config) (scenario.System, error) {
		system, err := target.Setup(c)
		start := system.Start
		system.Start = func(env *sim.Env) sim.Node { return wrap(env, start(env)) }
		return system, err
	}
	return &changed
}

// taciturn is Raft on nodes that describe no state.
var taciturn = wrapped(raft.Target, func(_ *sim.Env, n sim.Node) sim.Node { return struct{ sim.Node }{n} })

// unannotated is Raft on nodes that describe their state only as text.
var unannotated = wrapped(raft.Target, func(_ *sim.Env, n sim.Node) sim.Node {
	return struct {
		sim.Node
		sim.Describer
	}{n, n.(sim.Describer)}
})

// frail is Raft on nodes that now and then panic as they restart, or at the end of a handler.
var frail = wrapped(raft.Target, func(env *sim.Env, n sim.Node) sim.Node {
	f := &frailNode{n, n.(sim.Describer), env}
	if env.Now() > 0 {
		f.slip(8)
	}
	return f
})

type frailNode struct {
	sim.Node
	sim.Describer
	env *sim.Env
}

func (n *frailNode) Receive(from sim.ID, message any) {
	n.Node.Receive(from, message)
	n.slip(600)
}

func (n *frailNode) Timer(id int) {
	n.Node.Timer(id)
	n.slip(200)
}

func (n *frailNode) slip(odds int) {
	if n.env.Rand().OneIn(odds) {
		panic("a slip")
	}
}

func set(name, value string) map[string]string { return map[string]string{name: value} }

// toyPins leave out duplicates, which the toy passes round for ever.
var toyPins = explore.Pins{Nodes: 2, Strategy: explore.Uniform, Faults: []string{"default", "-duplicate"}}

var (
	noFsync = explore.Pins{Options: set("fsync", "false")}
	stalls  = []string{checkers.Liveness, checkers.CatchUp}
)

var sources = map[string]suite.Source{
	"local reads":    {Target: raft.Target, Pins: explore.Pins{Options: set("reads", "local")}, Failures: 8},
	"no fsync":       {Target: raft.Target, Pins: noFsync, Failures: 12},
	"stalls":         {Target: raft.Target, Pins: noFsync, Failures: 3, Only: stalls},
	"Byzantine raft": {Target: raft.Target, Pins: explore.Pins{Byzantine: new(1)}, Failures: 8},
	"pbft outvoted":  {Target: pbft.Target, Pins: explore.Pins{Nodes: 4, Byzantine: new(2)}, Failures: 8},
	"pbft wiped":     {Target: pbft.Target, Pins: explore.Pins{Nodes: 4, Faults: []string{"default", "wipe"}}, Failures: 2},
	"no state":       {Target: taciturn, Pins: noFsync, Failures: 3, Only: stalls},
	"text only":      {Target: unannotated, Pins: noFsync, Failures: 8},
	"panics":         {Target: frail, Failures: 16, Only: []string{checkers.Panic}},
	"few reports":    {Target: primarybackup.Target, Failures: 4},
	"storms":         {Target: unruly.Target("storm"), Failures: 1, Only: []string{checkers.Storm}},
	"hostile words":  {Target: toy.Target(toy.None, 0), Pins: toyPins, Failures: 4},
	"own invariant":  {Target: toy.Target(toy.BreaksInvariant, 0), Pins: toyPins, Failures: 4, Only: []string{"quiet"}},
}

func TestStoriesAreTrue(t *testing.T) { suite.RequireTrueStories(t, sources) }

func TestStoriesOfLongRunsAreTrue(t *testing.T) {
	t.Parallel()
	target, s := load(t, "long-run")
	story := suite.RequireTruth(t, target, s)
	assert.Regexp(t, `left out: most of the first [\d,]+ events, and after them [\d,]+ operations`, story)
}

// Each case has something that is true of a run and is told, and a falsehood in its place, which the oracle must reject.
func TestFalsehoodsAreNeitherToldNorBelieved(t *testing.T) {
	for name, c := range map[string]struct {
		file             string
		target           *scenario.Target // if not the file's own
		truth, falsehood string           // a pattern, and its replacement
	}{
		"lost writes on the next fault": {
			file: "crash-and-request", truth: `crashes(, losing 4 unsynced writes)(.*\n.*turns to n1.*)`, falsehood: "crashes$2$1",
		},
		"an old state for that at a crash": {file: "crash-and-request", truth: `restarts \[term 0`, falsehood: "restarts [term 1 → 0"},
		"an end that brings no restart":    {file: "crashes-overlap", truth: `, but n2 stays down`},
		"a lost term":                      {file: "term-lost", truth: `answered by n3$`, falsehood: "$0 in term 1"},
		"a calm that ends every fault":     {file: "stall-for-good", truth: `, except for 1 permanent one`},
		"a restarted node that is down": {
			file: "stall-for-good", target: taciturn, truth: `n1 is down\n`, falsehood: "n1 is down; so is n2\n",
		},
		"a wrong verb":       {file: "equivocation", truth: `so does n1`, falsehood: "so is n1"},
		"a wrong time":       {file: "lost-vote", truth: `0.162s  n3`, falsehood: "0.163s  n3"},
		"a wrong end":        {file: "lost-vote", truth: `until 0.100s`, falsehood: "until 0.101s"},
		"a wrong count":      {file: "crash-and-request", truth: `left out: \d+`, falsehood: "${0}0"},
		"a missing line":     {file: "lost-vote", truth: `.*the link between.*\n`},
		"a deed told twice":  {file: "lost-vote", truth: `.*n3 votes for n1.*\n`, falsehood: "$0$0"},
		"a wrong backer":     {file: "crashes-overlap", truth: `backed by n1`, falsehood: "backed by n3"},
		"a wrong log":        {file: "term-lost", truth: `\[log 1 \(term 1\)\]`, falsehood: "[log empty]"},
		"a wrong request":    {file: "term-lost", truth: `\(c1#1\)`, falsehood: "(c2#1)"},
		"a wrong carrier":    {file: "lost-vote", truth: `on VoteReply from n3`, falsehood: "on VoteReply from n2"},
		"a wrong audience":   {file: "equivocation", truth: `lies to n4 in PrePrepare`, falsehood: "lies to n4, n3 in PrePrepare"},
		"a wrong other node": {file: "equivocation", truth: `likewise n2 and n3`, falsehood: "likewise n2 and n4"},
		"a wrong state":      {file: "stall-for-good", truth: `ends with role follower`, falsehood: "ends with role leader"},
		"a wrong habit": {
			file: "stall-for-good", truth: `keeps sending AppendReply to n3`, falsehood: "keeps sending AppendReply to n1",
		},
		"an erasure left unsaid": {file: "replaced", truth: `n3 restarts with its disk erased`, falsehood: "n3 restarts"},
		"an unknown remark":      {file: "lost-vote", truth: `n3 votes for n1 in term 1`, falsehood: "$0, gladly"},
		"a wrong setting":        {file: "lost-vote", truth: `fsync=false`, falsehood: "fsync=true"},
	} {
		t.Run(name, func(t *testing.T) {
			target, s := load(t, c.file)
			lines, o := suite.Hear(t, cmp.Or(c.target, target), s)
			require.NoError(t, o.Check(lines))
			story := strings.Join(lines, "\n")
			require.Regexp(t, c.truth, story)
			forged := regexp.MustCompile(c.truth).ReplaceAllString(story, c.falsehood)
			assert.Error(t, o.Check(strings.Split(forged, "\n")), forged)
		})
	}
}

func TestANodeThatIsDownDoesNotCrash(t *testing.T) {
	target, s := load(t, "crashes-overlap")
	assert.Contains(t, suite.RequireTruth(t, target, s), "n2 is kept down and n1 crashes")
}

func TestFaultsThatComeToNothingSaySo(t *testing.T) {
	target, s := load(t, "equivocation")
	s.Faults = append(s.Faults,
		faults.Fault{At: time.Millisecond, For: time.Millisecond, Do: "silent", Node: "n2", Message: "NewView"},
		faults.Fault{At: time.Millisecond, Do: "request", Node: "n3"},
	)
	story := suite.RequireTruth(t, target, s)
	assert.Regexp(t, `n2 withholds .* \(to no effect\), until 0.002s`, story)
	assert.Regexp(t, `next operation \(to no effect\)`, story)
	assert.NotRegexp(t, `n1 lies .*to no effect`, story)
}

func TestARestartLeavesOutOnlyWhatIsAnnotatedAsVolatile(t *testing.T) {
	target, s := load(t, "lost-vote")
	assert.NotContains(t, suite.RequireTruth(t, target, s), "last heartbeat")
	assert.Contains(t, suite.RequireTruth(t, unannotated, s), "vote n1 → nobody; last heartbeat 0.151s → never]")
}

func TestAProposalIsQuotedOnlyIfTheTargetSaysWhatItHolds(t *testing.T) {
	target, s := load(t, "equivocation")
	assert.Contains(t, suite.RequireTruth(t, target, s), "n1 sends PrePrepare")
	silent := *target
	silent.Messages.Contents = nil
	assert.NotContains(t, suite.RequireTruth(t, &silent, s), "n1 sends PrePrepare")
}

func TestANewLeaderIsToldWithItsHandovers(t *testing.T) {
	from := suite.Source{Target: pbft.Target, Pins: explore.Pins{Nodes: 4, Byzantine: new(2)}, Only: []string{checkers.Agreement}}
	handover := regexp.MustCompile(`sends ViewChange to n\d[ab]?: view \d+, stable`)
	tellsHandover := func(s *scenario.Scenario) bool { return handover.MatchString(suite.RequireTruth(t, pbft.Target, s)) }
	assert.True(t, slices.ContainsFunc(from.Failing(t, 20), tellsHandover))
}
