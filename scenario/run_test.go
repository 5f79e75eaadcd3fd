package scenario_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/targets/raft"
	"github.com/quorumsim/quorumsim/workload"
)

const ms = time.Millisecond

// A server is a node that hands each message to a function.
type server func(message any)

func (s server) Receive(_ sim.ID, message any) { s(message) }
func (server) Timer(int)                       {}

func toy(catchUp bool, start func(env *sim.Env, replica *workload.Replica) server) *scenario.Target {
	return &scenario.Target{Name: "toy", Setup: func(c *scenario.Config) (scenario.System, error) {
		return scenario.System{Timeout: 100 * ms, CatchUp: catchUp, Start: func(env *sim.Env) sim.Node {
			return start(env, workload.NewReplica(env, c.Service.New()))
		}}, nil
	}}
}

// alone serves every request from the node's own memory, or sends the client to n1 if redirect is set.
func alone(redirect bool) func(*sim.Env, *workload.Replica) server {
	return func(env *sim.Env, replica *workload.Replica) server {
		var index uint64
		return func(message any) {
			switch request := message.(*workload.Request); {
			case !redirect:
				workload.Answer(env, request.Client, request.Seq, replica.Machine().Apply(request.Command))
			case env.ID() != 1:
				workload.Redirect(env, request.Client, request.Seq, 1)
			case replica.Expect(request):
				index++
				replica.Commit(index, request.Entry)
			}
		}
	}
}

func deaf(*sim.Env, *workload.Replica) server { return func(any) {} }

// restless serves its clients, but n1 leads a new epoch in every time-out.
var restless = &scenario.Target{Name: "restless", Setup: func(c *scenario.Config) (scenario.System, error) {
	return scenario.System{Timeout: 100 * ms, CutLinks: true, Stable: true, Start: func(env *sim.Env) sim.Node {
		var lead func()
		lead = func() {
			env.Leads(uint64(env.Now()))
			env.Send(3, &workload.Request{Client: sim.ClientID(1)}) // A cut counts only if it stops something.
			env.After(100*ms, lead)
		}
		if env.ID() == 1 {
			lead()
		}
		return alone(true)(env, workload.NewReplica(env, c.Service.New()))
	}}, nil
}}

func run(t *testing.T, target *scenario.Target, edit func(*scenario.Scenario)) *scenario.Result {
	s := scenario.New(target)
	if edit != nil {
		edit(s)
	}
	r, err := scenario.Run(target, s, scenario.Probes{})
	require.NoError(t, err)
	return r
}

func TestEachCheckRejectsSomething(t *testing.T) {
	watched := toy(false, alone(true))
	watched.Invariants = []scenario.Invariant{{Name: "own", Check: func([]sim.Node) error { return errors.New("broken") }}}
	for check, target := range map[string]*scenario.Target{
		"":                       toy(false, alone(true)),
		"own":                    watched,
		checkers.CatchUp:         toy(true, alone(true)),
		checkers.Linearizability: toy(false, alone(false)),
		checkers.Liveness:        toy(false, deaf),
		checkers.Stability:       restless,
		checkers.Panic:           toy(false, func(*sim.Env, *workload.Replica) server { return func(any) { panic("no") } }),
		checkers.Storm: toy(false, func(env *sim.Env, _ *workload.Replica) server {
			return func(any) { env.Send(1, 0); env.Send(2, 0) }
		}),
	} {
		require.Equal(t, check, run(t, target, func(s *scenario.Scenario) {
			if target == restless {
				s.Faults = []faults.Fault{{Do: "one-way", From: faults.All, To: "n3", For: sim.Forever}}
			}
		}).Check())
	}
}

func TestLivenessIsJudgedOnlyInsideTheFaultModel(t *testing.T) {
	dead := func(who faults.Who) func(*scenario.Scenario) {
		return func(s *scenario.Scenario) { s.Faults = []faults.Fault{{Do: "crash", Node: who, For: sim.Forever}} }
	}
	require.Equal(t, checkers.Liveness, run(t, toy(false, deaf), dead("n1")).Check())
	for why, outside := range map[string]func(*scenario.Scenario){
		"(n3) are no quorum": dead("n1,n2"),
		"it tolerates none":  func(s *scenario.Scenario) { s.Byzantine = "n1" },
		"a round trip":       func(s *scenario.Scenario) { s.Network.Latency.Max = time.Second },
		"the fault wipe":     func(s *scenario.Scenario) { s.Faults = []faults.Fault{{Do: "wipe", Node: "n1"}} },
		"partly connected": func(s *scenario.Scenario) {
			s.Faults = []faults.Fault{{Do: "drift", Node: "n1", Rate: 50 * sim.Percent, For: sim.Forever}}
		},
		"keep clients from their answers": func(s *scenario.Scenario) {
			s.Faults = []faults.Fault{{Do: "drop", From: "c1", For: sim.Forever}}
		},
	} {
		r := run(t, toy(false, deaf), outside)
		require.Equal(t, scenario.Unknown, r.Verdict)
		require.True(t, r.Empty())
		require.Contains(t, r.Unjudged, why)
		require.NotContains(t, r.Reached, scenario.ReachedLivenessCheck)
	}
}

func TestAClusterThatFormsWithAllOwesProgressOnceItHasServed(t *testing.T) {
	target := toy(false, alone(true))
	setup := target.Setup
	target.Setup = func(c *scenario.Config) (scenario.System, error) {
		system, err := setup(c)
		system.FormsWithAll = true
		return system, err
	}
	loseServerAt := func(at time.Duration) *scenario.Result {
		return run(t, target, func(s *scenario.Scenario) {
			s.Faults = []faults.Fault{{Do: "crash", Node: "n1", At: at, For: sim.Forever}}
		})
	}
	require.Contains(t, loseServerAt(0).Unjudged, "before the cluster has formed")
	require.Equal(t, checkers.Liveness, loseServerAt(500*ms).Check())
}

func TestAHarmlessFaultIsNoExcuse(t *testing.T) {
	verdictUnder := func(list ...faults.Fault) scenario.Verdict {
		for i := range list {
			list[i].For = sim.Forever
		}
		return run(t, toy(false, deaf), func(s *scenario.Scenario) { s.Faults = list }).Verdict
	}
	late := faults.Fault{Do: "delay", By: 30 * ms}
	for _, harmless := range []faults.Fault{
		{Do: "wipe", Node: "n1", When: "leads"},
		{Do: "drop", Chance: sim.Never},
		{Do: "drop", Message: "NeverSent"},
		{Do: "duplicate"},
		{Do: "disk-error", Node: faults.All},
		{Do: "drift", Node: faults.All, Rate: sim.Percent},
		late,
	} {
		require.Equal(t, scenario.Fail, verdictUnder(harmless), "%+v", harmless)
	}
	require.Equal(t, scenario.Unknown, verdictUnder(late, late), "together they leave no room for a round trip")
}

func TestCopiesThatFaultsMakeAreNoStorm(t *testing.T) {
	copies := func(by func(i time.Duration) time.Duration) *scenario.Result {
		return run(t, raft.Target, func(s *scenario.Scenario) {
			for i := range time.Duration(20) {
				s.Faults = append(s.Faults, faults.Fault{Do: "duplicate", By: by(i)})
			}
		})
	}
	require.Equal(t, scenario.Pass, copies(func(time.Duration) time.Duration { return ms }).Verdict)
	flooded := copies(func(i time.Duration) time.Duration { return i * time.Microsecond })
	require.Equal(t, scenario.Unknown, flooded.Verdict)
	require.Contains(t, flooded.Reason, "several copies of each message")
}

func TestAPassSaysWhatItTested(t *testing.T) {
	sound := toy(false, alone(true))
	r := run(t, sound, nil)
	require.Equal(t, []any{scenario.Pass, 12, ""}, []any{r.Verdict, r.Completed, r.Unjudged})

	r = run(t, sound, func(s *scenario.Scenario) { s.Workload.List = []workload.Op{} })
	require.Equal(t, []any{scenario.Pass, 0, "no operation was left for the calm phase"}, []any{r.Verdict, r.Completed, r.Unjudged})

	x, err := scenario.Start(sound, scenario.New(sound), scenario.Probes{})
	require.NoError(t, err)
	x.Advance(500 * ms)
	r = x.Abandon()
	require.Equal(t, []any{scenario.Unknown, "the run was abandoned at 500ms"}, []any{r.Verdict, r.Reason})
	require.NotZero(t, r.Completed)
}

// queued serves one request in each time-out, in order, but never those of a client that it shuns.
func queued(shunned sim.ID) func(*sim.Env, *workload.Replica) server {
	return func(env *sim.Env, replica *workload.Replica) server {
		serve, free, seen := alone(true)(env, replica), time.Duration(0), map[*workload.Request]bool{}
		return func(message any) {
			request := message.(*workload.Request)
			if env.ID() != 1 {
				serve(request)
			} else if !seen[request] && request.Client != shunned {
				seen[request], free = true, max(free, env.Now())+100*ms
				env.After(free-env.Now(), func() { serve(request) })
			}
		}
	}
}

func TestABacklogThatDrainsIsNotStuck(t *testing.T) {
	crowd := func(s *scenario.Scenario) { s.Workload.Clients, s.Workload.Operations = 300, 300 }
	r := run(t, toy(false, queued(0)), crowd)
	require.Equal(t, scenario.Pass, r.Verdict)
	require.Greater(t, r.Simulated, 2*100*r.Timeout, "twice the deadline")
	require.Equal(t, checkers.Liveness, run(t, toy(false, queued(sim.ClientID(7))), crowd).Check())
}

func TestAFaultyNodeCannotPutOffTheDeadline(t *testing.T) {
	target := toy(false, func(env *sim.Env, _ *workload.Replica) server { return func(any) { env.Send(sim.ClientID(1), 0) } })
	setup := target.Setup
	target.Setup = func(c *scenario.Config) (scenario.System, error) {
		system, err := setup(c)
		system.Byzantine, system.InOrder = 1, true
		return system, err
	}
	require.Equal(t, checkers.Liveness, run(t, target, func(s *scenario.Scenario) {
		s.Byzantine, s.Faults = "n1", []faults.Fault{{Do: "lag", Node: "n1", By: ms, For: sim.Forever}}
	}).Check())
}

func TestWritesThatAreSentOnceMustStillBeServed(t *testing.T) {
	target := &scenario.Target{Name: "read-only", Setup: func(*scenario.Config) (scenario.System, error) {
		return scenario.System{Timeout: 100 * ms, SendOnce: true, Start: func(env *sim.Env) sim.Node {
			return server(func(message any) {
				if request := message.(*workload.Request); request.ReadOnly {
					workload.Answer(env, request.Client, request.Seq, nil)
				}
			})
		}}, nil
	}}
	require.Equal(t, checkers.Liveness, run(t, target, nil).Check())
}

func TestAClientThatCannotRetryLearnsToWait(t *testing.T) {
	slow := func(delay time.Duration) *scenario.Target {
		return &scenario.Target{Name: "slow", Setup: func(*scenario.Config) (scenario.System, error) {
			return scenario.System{Timeout: 100 * ms, SendOnce: true, Start: func(env *sim.Env) sim.Node {
				return server(func(message any) {
					request := message.(*workload.Request)
					env.After(delay, func() { workload.Answer(env, request.Client, request.Seq, nil) })
				})
			}}, nil
		}}
	}
	write := func(s *scenario.Scenario) {
		s.Calm, s.Workload.Timeout = ms, 50*ms
		s.Workload.List = []workload.Op{{Client: sim.ClientID(1), At: 2 * ms, Do: "put", Key: "x", Value: "1"}}
	}
	require.Equal(t, scenario.Pass, run(t, slow(150*ms), write).Verdict)
	require.Equal(t, checkers.Liveness, run(t, slow(time.Second), write).Check())
}

func TestASpentBudgetIsUnknown(t *testing.T) {
	r := run(t, raft.Target, func(s *scenario.Scenario) { s.Budget = 50 })
	require.Equal(t, scenario.Unknown, r.Verdict)
	require.Equal(t, 50, r.Events)
}

func TestTheBudgetHoldsWhenOneEventTakesManySteps(t *testing.T) {
	// A node that resumes handles all its waiting input at once, and so leaps past the budget.
	target := toy(false, func(env *sim.Env, _ *workload.Replica) server {
		for range 100 {
			env.After(2*ms, func() {})
		}
		return func(any) {}
	})
	s := scenario.New(target)
	s.Nodes, s.Budget, s.Faults = 1, 50, []faults.Fault{{At: ms, Do: "pause", Node: "n1", For: 2 * ms}}
	x, err := scenario.Start(target, s, scenario.Probes{})
	require.NoError(t, err)
	x.Advance(time.Second)
	require.Equal(t, scenario.Unknown, x.Abandon().Verdict)
}

func TestAStormOfTheScenariosOwnMakingIsUnknown(t *testing.T) {
	for cause, edit := range map[string]func(*scenario.Scenario){
		"fault 1 (flap)":   func(s *scenario.Scenario) { s.Faults = []faults.Fault{{Do: "flap", Side: "n1", Every: 1}} },
		"clients' timeout": func(s *scenario.Scenario) { s.Workload.Timeout = 1 },
	} {
		r := run(t, toy(false, deaf), edit)
		require.Equal(t, scenario.Unknown, r.Verdict)
		require.Contains(t, r.Reason, cause)
	}
}

func TestTheDeadlineWaitsForASyncThatAFaultSlowed(t *testing.T) {
	target := toy(false, func(env *sim.Env, replica *workload.Replica) server {
		env.Check(env.Sync())
		return alone(true)(env, replica)
	})
	r := run(t, target, func(s *scenario.Scenario) {
		s.Faults = []faults.Fault{{Do: "slow-disk", Node: "n1", By: time.Minute, For: ms}}
	})
	require.Equal(t, scenario.Pass, r.Verdict)
	require.Contains(t, r.Reached, scenario.ReachedLivenessCheck)
}

func TestALeaderOutOfItsClientsReachIsNotJudged(t *testing.T) {
	for _, kind := range []string{"cut", "one-way"} {
		r := run(t, raft.Target, func(s *scenario.Scenario) {
			s.Options = map[string]string{"pre-vote": "true", "check-quorum": "true"}
			s.Workload.Operations, s.Workload.Roam = 100, sim.Always
			s.Faults = []faults.Fault{{At: time.Second, Do: kind, From: faults.Leader, To: faults.Clients, For: sim.Forever}}
		})
		require.Equal(t, scenario.Pass, r.Verdict, kind)
		require.NotContains(t, r.Reached, scenario.ReachedLivenessCheck)
	}
}

func TestADrivenRunReplays(t *testing.T) {
	for seed := range uint64(30) {
		s := scenario.New(raft.Target)
		s.Seed, s.Network.Latency = seed, sim.Range{Min: ms, Max: ms} // Equal times are the hard case.
		s.Workload.List = []workload.Op{}
		x, err := scenario.Drive(raft.Target, s, scenario.Probes{})
		require.NoError(t, err)
		for step, kind := range []string{"isolate", "crash", "pause"} {
			x.Advance(x.Now() + 400*ms)
			require.NoError(t, x.Submit(workload.Op{Client: sim.ClientID(1), Do: "append", Key: "x", Value: fmt.Sprint(step)}))
			place, err := x.Inject(faults.Fault{Do: kind, Node: faults.Leader})
			require.NoError(t, err)
			x.Advance(x.Now() + 400*ms)
			require.NoError(t, x.Heal(place))
		}
		driven := x.Finish()
		require.Equal(t, scenario.Pass, driven.Verdict)

		_, saved, err := scenario.Parse("saved", scenario.Marshal(raft.Target, x.Scenario()), raft.Target)
		require.NoError(t, err)
		replayed, err := scenario.Run(raft.Target, saved, scenario.Probes{})
		require.NoError(t, err)
		require.Equal(t, driven.Fingerprint, replayed.Fingerprint)
	}
}

func ExampleRun() {
	target, s, err := scenario.Parse("example.yaml", []byte(`
target: raft
workload:
  operations:
    - {at: 1s, do: put, key: x, value: kept}
    - {at: 2s, do: get, key: x}
faults:
  - {at: 1.5s, do: crash, node: leader, for: forever}
`), raft.Target)
	if err != nil {
		panic(err)
	}
	result, _ := scenario.Run(target, s, scenario.Probes{})
	fmt.Println(result.Verdict, result.History[1].Result)
	// Output: pass kept
}
