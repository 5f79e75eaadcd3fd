package clients_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/testbed/oracle"
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/report/page"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

const (
	ms      = time.Millisecond
	timeout = 100 * ms
)

// A store is one machine that all the nodes of a toy share, which makes them linearizable. It recognises retries.
type store struct {
	machine workload.Machine
	results map[*workload.Request][]byte
}

// A node handles each request as its toy says.
type node struct {
	*store
	env    *sim.Env
	handle func(*node, *workload.Request)
}

func (n *node) Receive(_ sim.ID, message any) { n.handle(n, message.(*workload.Request)) }
func (n *node) Timer(int)                     {}

// apply makes a request take effect, unless it has, and reports that.
func (n *node) apply(r *workload.Request) []byte {
	if _, done := n.results[r]; !done {
		n.results[r] = n.machine.Apply(r.Command)
		n.env.Applied(uint64(len(n.results)), r.Client, r.Seq)
	}
	return n.results[r]
}

func (n *node) answer(r *workload.Request) { workload.Answer(n.env, r.Client, r.Seq, n.apply(r)) }
func (n *node) refuse(r *workload.Request) { workload.Fail(n.env, r.Client, r.Seq, "no room") }
func (n *node) giveUp(r *workload.Request) { workload.GiveUp(n.env, r.Client, r.Seq, "no quorum") }

func toy(handle func(*node, *workload.Request), edits ...func(*scenario.System)) *scenario.Target {
	setup := func(c *scenario.Config) (scenario.System, error) {
		shared := &store{machine: c.Service.New(), results: map[*workload.Request][]byte{}}
		start := func(env *sim.Env) sim.Node { return &node{store: shared, env: env, handle: handle} }
		system := scenario.System{Timeout: timeout, Start: start}
		for _, edit := range edits {
			edit(&system)
		}
		return system, nil
	}
	return &scenario.Target{Name: "toy", Setup: setup}
}

func sendOnce(s *scenario.System) { s.SendOnce = true }

// A localClient is a target's own client, which needs no node.
type localClient struct {
	env    *sim.Env
	submit func(*sim.Env, *workload.Request)
}

func (c localClient) Submit(r *workload.Request) { c.submit(c.env, r) }
func (localClient) Receive(sim.ID, any)          {}
func (localClient) Timer(int)                    {}

// ownClient returns a toy whose clients can overlap operations, and handle them on a machine that they share.
func ownClient(submit func(*sim.Env, workload.Machine, *workload.Request)) *scenario.Target {
	target := toy(nil)
	setup := target.Setup
	target.Setup = func(c *scenario.Config) (scenario.System, error) {
		system, err := setup(c)
		machine := c.Service.New()
		system.Outstanding = 4
		system.Client = func(env *sim.Env, _ time.Duration) workload.Client {
			return localClient{env, func(env *sim.Env, r *workload.Request) { submit(env, machine, r) }}
		}
		return system, err
	}
	return target
}

func run(t *testing.T, target *scenario.Target, s *scenario.Scenario) *scenario.Result {
	t.Helper()
	result, err := scenario.Run(target, s, scenario.Probes{})
	require.NoError(t, err)
	return result
}

// putThenGet returns a scenario in which c1 writes and, long afterwards, reads. Both come before the calm phase.
func putThenGet(target *scenario.Target) *scenario.Scenario {
	s := scenario.New(target)
	s.Calm = 20 * timeout
	s.Workload.List = []workload.Op{
		{Client: sim.ClientID(1), At: ms, To: 1, Do: "put", Key: "x", Value: "1"},
		{Client: sim.ClientID(1), At: 10 * timeout, To: 3, Do: "get", Key: "x"},
	}
	return s
}

// tell shrinks a failing scenario, and returns its story once the oracle has borne that out and a page has been made.
func tell(t *testing.T, target *scenario.Target, s *scenario.Scenario) (small *scenario.Scenario, story string) {
	t.Helper()
	shrunk, err := explore.Shrink(t.Context(), target, s)
	require.NoError(t, err)
	small = shrunk.Scenario
	require.Equal(t, run(t, target, s).Check(), run(t, target, small).Check())

	lines, err := report.Story(target, small)
	require.NoError(t, err)
	story = strings.Join(lines, "\n")
	t.Log(run(t, target, small).Violation.Message + "\n" + story)
	witness, err := oracle.New(target, small)
	require.NoError(t, err)
	require.NoError(t, witness.Check(lines))

	var html strings.Builder
	require.NoError(t, page.Write(&html, target, small))
	require.Contains(t, html.String(), run(t, target, small).Check())
	return small, story
}
