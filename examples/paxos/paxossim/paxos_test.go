package paxossim

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/anishathalye/porcupine"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quorumsim/quorumsim/examples/paxos"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/latency"
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/simtest"
	"github.com/quorumsim/quorumsim/simtest/simrapid"
	"github.com/quorumsim/quorumsim/workload"
)

func TestPaxos(t *testing.T) {
	t.Parallel()
	simtest.Fuzz(t, Target, simtest.Config{Seeds: "1..400", Reach: []string{"leader change", "unsynced write lost"}})
}

func TestDeposedLeaderCatchesUp(t *testing.T) {
	c := simtest.NewCluster(t, Target, nil)
	old := c.WaitForLeader()
	c.Isolate(old)
	c.WaitForLeader(old)
	c.Put("x", "1")
	require.Zero(t, c.Node(old).(*host).node.Delivered())

	c.Heal()
	c.RunFor(5 * c.Timeout())
	require.NotZero(t, c.Node(old).(*host).node.Delivered())
}

func TestFailoverIsQuick(t *testing.T) {
	series, err := latency.Measure(Target, latency.Setup{Nodes: 5}, 200)
	require.NoError(t, err)
	require.Less(t, series.Quantile(0.99), 3*paxos.ElectionTicks*tick)
}

func TestNobodyIsAnsweredWithoutAMajority(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := scenario.New(Target)
		s.Calm = 16 * tick
		s.Workload = simrapid.Workloads(Target, s).Draw(t, "workload")
		s.Faults = simrapid.Faults(Target, s).Draw(t, "faults")
		s.Faults = append(s.Faults, faults.Fault{Do: "isolate", Node: faults.All})
		for _, call := range simtest.Run(t, Target, s).History {
			require.False(t, call.Returned() && call.End < s.Calm)
		}
	})
}

var leaderHasPromised = scenario.Invariant{Name: "leader-has-promised", Check: func(nodes []sim.Node) error {
	for id, n := range nodes {
		if h, up := n.(*host); up && h.node.Leads() && h.node.Promised() == 0 {
			return fmt.Errorf("n%d leads, and has promised nothing", id)
		}
	}
	return nil
}}

var impatience = &faults.Kind{
	Name: "impatience", Doc: "give a node many ticks at once", Needs: faults.KeyNode,
	Draw: func(d *faults.Draw, f *faults.Fault) bool {
		f.Node = d.Victim(f)
		return true
	},
	Start: func(a *faults.Action) (undo func()) {
		for _, env := range a.Node {
			for range 8 {
				env.Call(func() { env.Node().Timer(0) })
			}
		}
		return nil
	},
}

var tickets = &workload.Service{
	Name: "tickets", Doc: "take returns 1, 2, 3 and so on",
	New:  func() workload.Machine { return new(dispenser) },
	Draw: func(*workload.Draw) workload.Op { return workload.Op{Do: "take"} },
	Encode: func(buffer []byte, op *workload.Op) ([]byte, bool, error) {
		return append(buffer, op.Do...), false, nil
	},
	Model: &porcupine.Model{
		Init: func() any { return 0 },
		Step: func(state, _, output any) (bool, any) {
			next := state.(int) + 1
			got := output.(workload.Output)
			return got.Unknown || got.Result == strconv.Itoa(next), next
		},
	},
}

type dispenser struct{ last int }

func (d *dispenser) Apply([]byte) []byte {
	d.last++
	return d.Snapshot()
}

func (d *dispenser) Query([]byte) []byte { return d.Snapshot() }
func (d *dispenser) Snapshot() []byte    { return []byte(strconv.Itoa(d.last)) }
func (d *dispenser) Digest() uint64      { return uint64(d.last) }

func (d *dispenser) Restore(snapshot []byte) (err error) {
	d.last, err = strconv.Atoi(string(snapshot))
	return err
}

func TestWithExtensions(t *testing.T) {
	target := *Target
	target.Invariants = []scenario.Invariant{leaderHasPromised}
	target.Faults = []*faults.Kind{impatience}
	target.Services = []*workload.Service{tickets}
	simtest.Fuzz(t, &target, simtest.Config{Seeds: "1..100", Reach: []string{"fault impatience"}})
}

var forgetVotes = faults.Lie{
	Name: "forget-votes", Messages: []string{"Promise"},
	Tell: func(_ *faults.Liar, message any) any {
		return paxos.Promise{Ballot: message.(paxos.Promise).Ballot}
	},
}

func TestOneLiarBreaksPaxos(t *testing.T) {
	target := *Target
	target.Lies = []faults.Lie{forgetVotes}
	liars := 1
	pins := simtest.Pins{Byzantine: &liars, Faults: []string{"lie", "crash", "isolate"}}
	failure := simtest.Find(t, &target, simtest.Config{Seeds: "1..10000", Pins: pins})
	require.Contains(t, []string{"agreement", "linearizability"}, failure.Check)
}

// A stutterer hands out the third ticket twice, on every replica alike.
type stutterer struct {
	dispenser
	stuttered bool
}

func (s *stutterer) Apply(command []byte) []byte {
	if s.last == 3 && !s.stuttered {
		s.last--
		s.stuttered = true
	}
	return s.dispenser.Apply(command)
}

func TestExtensionsCanFail(t *testing.T) {
	broken := *tickets
	broken.New = func() workload.Machine { return new(stutterer) }
	target := *Target
	target.Services = []*workload.Service{&broken}
	assert.Equal(t, "linearizability", simtest.Find(t, &target, simtest.Config{Seeds: "1..100"}).Check)

	// The shrinker also tries two nodes, on which this invariant panics.
	target = *Target
	target.Invariants = []scenario.Invariant{{Name: "n3-never-leads", Check: func(nodes []sim.Node) error {
		if h, up := nodes[3].(*host); up && h.node.Leads() {
			return errors.New("n3 leads")
		}
		return nil
	}}}
	assert.Equal(t, "n3-never-leads", simtest.Find(t, &target, simtest.Config{Seeds: "1..100"}).Check)
}

var uniqueTickets = workload.Check{Name: "unique-tickets", Judge: func(history []*workload.Call) error {
	holders := map[string]*workload.Call{}
	for _, call := range history {
		if !call.Returned() {
			continue
		}
		if first, taken := holders[call.Result]; taken {
			return &workload.Anomaly{Reason: "ticket " + call.Result + " is handed out twice", Blamed: []*workload.Call{first, call}}
		}
		holders[call.Result] = call
	}
	return nil
}}

func TestWithACheckInPlaceOfAModel(t *testing.T) {
	service := *tickets
	service.Model = nil
	service.Check = uniqueTickets
	target := *Target
	target.Services = []*workload.Service{&service}
	t.Run("sound", func(t *testing.T) { simtest.Fuzz(t, &target, simtest.Config{Seeds: "1..100"}) })

	service.New = func() workload.Machine { return new(stutterer) }
	failure := simtest.Find(t, &target, simtest.Config{Seeds: "1..100"})
	assert.Equal(t, "unique-tickets", failure.Check)
	assert.Len(t, failure.Scenario.Workload.List, 4)
}

func TestLogLandsInTheTrace(t *testing.T) {
	var trace strings.Builder
	require.NoError(t, report.Trace(&trace, Target, scenario.New(Target), report.TraceOptions{}))
	assert.Regexp(t, `0\.\d+s +n\d +log +.*elected.* ballot=\d`, trace.String())
}
