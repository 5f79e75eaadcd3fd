package programs

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/targetfile"
)

const busy = "workload: {clients: 2, operations: 40, keys: 2}"

func TestAClientMayServeOneRequestAtATime(t *testing.T) {
	s := setup{node: args("store"), client: args("client"), more: busy}
	require.GreaterOrEqual(t, s.pass(t).Completed, 40)

	s.faults = "{when: receives Request, nth: 5, do: crash, node: n1, for: 3s}"
	o := s.pass(t)
	require.Contains(t, append(o.log["c1"], o.log["c2"]...), "the client is still busy with an earlier request, and is restarted")
	require.Empty(t, o.Unjudged)
}

func TestAClientThatConnectsSlowlyIsGivenTime(t *testing.T) {
	const slowerThanTheClient = "network: {latency: 200ms}\nworkload: {clients: 1, operations: 3, timeout: 300ms}"
	o := setup{node: args("store"), client: args("client"), more: slowerThanTheClient}.pass(t)
	require.Positive(t, o.Completed)
	require.Empty(t, o.Unjudged)
}

func TestTheStoryOfAWrongPortNamesIt(t *testing.T) {
	target, parsed := setup{node: args("idle"), client: args("client"), more: "workload: {clients: 1}"}.prepare(t)
	lines, err := report.Story(target, parsed)
	require.NoError(t, err)
	story := strings.Join(lines, "\n")
	assert.Contains(t, story, "c1 finds that its connection to n1:80 is refused")
	assert.Contains(t, story, "c1 logs: cannot post: connection refused")
}

func TestOnlyAViolationCountsInAClientsLog(t *testing.T) {
	s := setup{node: args("idle"), client: args("client"), more: "workload: {clients: 1}"}
	s.observe = []targetfile.Rule{{Log: "cannot post", Is: "gives-up"}}
	assert.Equal(t, checkers.Liveness, s.run(t).Check())
	s.observe[0].Is = "violation"
	assert.Equal(t, checkers.Logged, s.run(t).Check())
}

func TestAClientThatPrintsGarbageIsBlamed(t *testing.T) {
	const oneRead = "workload: {operations: [{client: c1, do: get, key: x}]}"
	for line, want := range map[string]string{
		"connecting...": `"connecting..." is no Maelstrom message (a log belongs on standard error)`,
		`{"body": {"type": "read_ok", "in_reply_to": 7}}`:  "in_reply_to is not the msg_id of an unanswered request",
		`{"body": {"type": "write_ok", "in_reply_to": 1}}`: `the reply to a read has the type "write_ok"`,
	} {
		o := setup{node: args("idle"), client: []string{"babble", line}, more: oneRead}.run(t)
		assert.Equal(t, checkers.ClientProtocol, o.Check())
		assert.Contains(t, o.ending(), want)
	}
}

func TestAClientReachesItself(t *testing.T) {
	o := setup{node: args("idle"), client: args("megabytes"), more: "workload: {clients: 1, operations: []}"}.run(t)
	require.Contains(t, o.ending(), "c1 exits with status 0: echoed: (5242880 bytes")
}
