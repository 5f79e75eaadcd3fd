package clients_test

import (
	"bytes"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/checkers/jepsen"
	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// unreliable does everything that an honest node may do with one copy of a request.
func unreliable(n *node, r *workload.Request) {
	later := n.env.Rand().Between(0, 2*timeout)
	switch n.env.Rand().IntN(8) {
	case 0, 1:
		n.refuse(r)
	case 2:
		n.giveUp(r)
		n.env.After(later, func() { n.apply(r) })
	case 3:
		n.env.After(later, func() { n.answer(r) })
	case 4:
		workload.Redirect(n.env, r.Client, r.Seq, sim.ID(n.env.Rand().IntN(3)))
	default:
		n.answer(r)
	}
}

// unreliableClient does everything that an honest client may do, at once or after a while.
func unreliableClient(env *sim.Env, machine workload.Machine, r *workload.Request) {
	later := env.Rand().Between(0, 2*timeout)
	switch env.Rand().IntN(6) {
	case 0:
		r.Fail("no route")
	case 1:
		env.After(later, func() { r.Fail("no room") })
	case 2:
		r.GiveUp("")
		env.After(later, func() { r.Complete(machine.Apply(r.Command)) })
	default:
		env.After(later, func() { r.Complete(machine.Apply(r.Command)) })
	}
}

func TestHonestFailuresRaiseNoAlarmAndCanBeListed(t *testing.T) {
	for name, target := range map[string]*scenario.Target{
		"with retries": toy(unreliable),
		"sent once":    toy(unreliable, sendOnce),
		"own client":   ownClient(unreliableClient),
	} {
		t.Run(name, func(t *testing.T) {
			generator, err := explore.NewGenerator(target, explore.Pins{})
			require.NoError(t, err)
			inCalm := map[workload.Outcome]bool{}
			for seed := range uint64(500) {
				s, err := generator.Scenario(seed)
				require.NoError(t, err)
				drawn := run(t, target, s)
				require.Nil(t, drawn.Violation, "seed %d", seed)

				returned := 0
				for _, call := range drawn.History {
					s.Workload.List = append(s.Workload.List, call.Op)
					if call.End > drawn.Calm {
						inCalm[call.Outcome] = true
					}
					if call.Returned() {
						returned++
					}
				}
				require.Equal(t, returned, drawn.Completed)
				listed := run(t, target, s)
				require.Equal(t, drawn.Fingerprint, listed.Fingerprint, "seed %d", seed)
				require.Len(t, listed.History, len(drawn.History), "seed %d", seed)
			}
			every := []workload.Outcome{workload.Returned, workload.Failed, workload.GivenUp}
			require.ElementsMatch(t, every, slices.Collect(maps.Keys(inCalm)))
		})
	}
}

func TestAFailureIsDefiniteOnlyIfNoOtherCopyMayTakeEffect(t *testing.T) {
	redirect := func(n *node, r *workload.Request) { workload.Redirect(n.env, r.Client, r.Seq, 2) }
	applyLate := func(n *node, r *workload.Request) { n.env.After(3*timeout, func() { n.apply(r) }) }
	proposeAndRedirect := func(n *node, r *workload.Request) {
		applyLate(n, r)
		redirect(n, r)
	}
	forward := func(n *node, r *workload.Request) { n.env.Send(2, r) }
	duplicate := []faults.Fault{{Do: "duplicate", Message: "Request", By: timeout, For: 5 * timeout}}

	type steps = []func(*node, *workload.Request)
	for name, tc := range map[string]struct {
		copies   steps // what becomes of each copy of the put that arrives; any later ones are answered
		sendOnce bool
		faults   []faults.Fault
		want     workload.Outcome
	}{
		"one copy":                       {copies: steps{(*node).refuse}, want: workload.Failed},
		"one copy that is passed on":     {copies: steps{forward, (*node).refuse}, want: workload.Failed},
		"a redirect that is a promise":   {copies: steps{redirect, (*node).refuse}, sendOnce: true, want: workload.Failed},
		"a redirect that is no promise":  {copies: steps{proposeAndRedirect, (*node).refuse}, want: workload.GivenUp},
		"an attempt that timed out":      {copies: steps{applyLate, (*node).refuse}, want: workload.GivenUp},
		"a duplicate that arrives later": {copies: steps{(*node).refuse}, faults: duplicate, want: workload.GivenUp},
		"a node that gives up":           {copies: steps{(*node).giveUp}, want: workload.GivenUp},
	} {
		t.Run(name, func(t *testing.T) {
			left := tc.copies
			target := toy(func(n *node, r *workload.Request) {
				if len(left) == 0 {
					n.answer(r)
					return
				}
				step := left[0]
				left = left[1:]
				step(n, r)
			}, func(s *scenario.System) { s.SendOnce = tc.sendOnce })
			s := putThenGet(target)
			s.Faults = tc.faults
			result := run(t, target, s)
			require.Equal(t, scenario.Pass, result.Verdict, "%+v", result.Violation)
			require.Equal(t, tc.want, result.History[0].Outcome)
			require.Equal(t, 1, result.Completed)
		})
	}
}

// onWrites returns a toy that answers reads.
func onWrites(handle func(*node, *workload.Request)) *scenario.Target {
	return toy(func(n *node, r *workload.Request) {
		if r.ReadOnly {
			n.answer(r)
		} else {
			handle(n, r)
		}
	})
}

func TestAFailedWriteThatTakesEffectIsAViolation(t *testing.T) {
	for name, tc := range map[string]struct {
		target         *scenario.Target
		check, message string
	}{
		"applied before": {
			onWrites(func(n *node, r *workload.Request) {
				n.apply(r)
				n.refuse(r)
			}),
			checkers.Validity, "n1 applies request c1#1, which its client later sees fail",
		},
		"applied afterwards": {
			onWrites(func(n *node, r *workload.Request) {
				n.refuse(r)
				n.env.After(timeout, func() { n.apply(r) })
			}),
			checkers.Validity, "n1 applies request c1#1, which its client saw fail",
		},
		"only read": {
			onWrites(func(n *node, r *workload.Request) {
				n.machine.Apply(r.Command)
				n.refuse(r)
			}),
			checkers.Linearizability, `put x "1" would explain it, but failed (no room)`,
		},
		"by an own client": {
			ownClient(func(_ *sim.Env, machine workload.Machine, r *workload.Request) {
				result := machine.Apply(r.Command)
				if r.ReadOnly {
					r.Complete(result)
				}
				r.Fail("no room")
			}),
			checkers.Linearizability, `put x "1" would explain it, but failed (no room)`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := putThenGet(tc.target)
			result := run(t, tc.target, s)
			require.Equal(t, tc.check, result.Check())
			require.Contains(t, result.Violation.Message, tc.message)
			_, story := tell(t, tc.target, s)
			require.Contains(t, story, `c1#1 fails: put x "1" (no room)`)
		})
	}
}

func TestAFailedReadMayBeApplied(t *testing.T) {
	target := toy(func(n *node, r *workload.Request) {
		if r.ReadOnly {
			n.apply(r)
			n.refuse(r)
		} else {
			n.answer(r)
		}
	})
	require.Equal(t, scenario.Pass, run(t, target, putThenGet(target)).Verdict)
}

func TestAClusterThatNeverGivesAResultFailsLiveness(t *testing.T) {
	for name, target := range map[string]*scenario.Target{
		"nodes refuse":             toy((*node).refuse),
		"nodes give up":            toy((*node).giveUp),
		"nodes refuse writes":      onWrites((*node).refuse),
		"a client fails at once":   ownClient(func(_ *sim.Env, _ workload.Machine, r *workload.Request) { r.Fail("no room") }),
		"a client always gives up": ownClient(func(_ *sim.Env, _ workload.Machine, r *workload.Request) { r.GiveUp("no room") }),
	} {
		t.Run(name, func(t *testing.T) {
			s := scenario.New(target)
			result := run(t, target, s)
			require.Equal(t, checkers.Liveness, result.Check())
			require.Regexp(t, `it has tried \d+ times \(no (room|quorum)\)`, result.Violation.Message)
			tell(t, target, s)

			// Waits that began at different times take turns at being in progress, and the clients have no patience.
			s = putThenGet(target)
			s.Calm = ms / 2
			s.Workload.Timeout = timeout / 50
			s.Workload.List[1] = workload.Op{Client: sim.ClientID(2), At: 2 * timeout, Do: "put", Key: "y", Value: "2"}
			require.Equal(t, checkers.Liveness, run(t, target, s).Check())
		})
	}
}

func TestRepeatsAreBoundedHoweverShortTheClientsTimeout(t *testing.T) {
	target := ownClient(func(_ *sim.Env, _ workload.Machine, r *workload.Request) { r.Fail("") })
	s := scenario.New(target)
	s.Workload.Timeout = time.Microsecond
	result := run(t, target, s)
	require.Equal(t, checkers.Liveness, result.Check())
	require.Less(t, len(result.History), 20_000)
}

func TestARunInWhichEverythingFailsBeforeTheCalmIsNoPass(t *testing.T) {
	target := toy((*node).refuse)
	result := run(t, target, putThenGet(target))
	require.Equal(t, scenario.Unknown, result.Verdict)
	require.Zero(t, result.Completed)
}

func TestAClientMovesOnFromANodeThatRefuses(t *testing.T) {
	target := toy(func(n *node, r *workload.Request) {
		switch n.env.ID() {
		case 1:
			n.refuse(r)
		case 2:
			n.giveUp(r)
		default:
			n.answer(r)
		}
	})
	s := putThenGet(target)
	s.Calm = ms / 2
	result := run(t, target, s)
	require.Equal(t, scenario.Pass, result.Verdict)

	var file bytes.Buffer
	require.NoError(t, jepsen.Write(&file, workload.KVHistory(result.History), jepsen.EDN))
	require.Equal(t, `{:index 0, :process 1, :type :invoke, :f :put, :key "x", :value "1"}
{:index 1, :process 1, :type :fail, :f :put, :key "x", :value "1"}
{:index 2, :process 1, :type :invoke, :f :put, :key "x", :value "1"}
{:index 3, :process 2, :type :invoke, :f :put, :key "x", :value "1"}
{:index 4, :process 2, :type :ok, :f :put, :key "x", :value "1"}
{:index 5, :process 2, :type :invoke, :f :get, :key "x", :value nil}
{:index 6, :process 2, :type :ok, :f :get, :key "x", :value "1"}
{:index 7, :process 1, :type :info, :f :put, :key "x", :value "1"}
`, file.String())

	var trace strings.Builder
	require.NoError(t, report.Trace(&trace, target, s, report.TraceOptions{}))
	require.Regexp(t, `c1 +fail +fails to put x "1" \(no room\)`, trace.String())
	require.Regexp(t, `c1 +abandon +gives up on put x "1" \(no quorum\)`, trace.String())
}

func TestAFailedWriteThatWasReadFailsItsExportedHistoryToo(t *testing.T) {
	target := onWrites(func(n *node, r *workload.Request) {
		n.machine.Apply(r.Command)
		n.refuse(r)
	})
	history := run(t, target, putThenGet(target)).History
	require.Equal(t, linear.Fail, linear.Check(linear.KV, workload.KVHistory(history), 0).Verdict)

	var file bytes.Buffer
	require.NoError(t, jepsen.Write(&file, workload.KVHistory(history), jepsen.JSON))
	model, err := jepsen.ModelNamed("kv")
	require.NoError(t, err)
	read, err := jepsen.Read(&file, "history.jsonl", model)
	require.NoError(t, err)
	verdict, err := read.Check(0)
	require.NoError(t, err)
	require.Equal(t, linear.Fail, verdict.Verdict)

	var picture strings.Builder
	require.NoError(t, workload.KV.Check.Picture(&picture, history, nil))
	require.Contains(t, picture.String(), "c1 failed")
}
