package clients_test

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/workload"
)

// uniqueIDs demands only that results differ. It looks at them latest first, as a check is free to.
func uniqueIDs(history []*workload.Call) error {
	slices.Reverse(history)
	holders := map[string]*workload.Call{}
	for _, call := range history {
		if !call.Returned() {
			continue
		}
		if other, taken := holders[call.Result]; taken {
			return &workload.Anomaly{Reason: "two operations get " + call.Result, Blamed: []*workload.Call{other, call}}
		}
		holders[call.Result] = call
	}
	return nil
}

// issuing returns a target whose nodes hand out IDs, under a check.
func issuing(id func(*workload.Request) string, check workload.Check) *scenario.Target {
	target := toy(func(n *node, r *workload.Request) { workload.Answer(n.env, r.Client, r.Seq, []byte(id(r))) })
	target.Services = []*workload.Service{{
		Name:   "ids",
		New:    workload.Adder.New,
		Draw:   func(*workload.Draw) workload.Op { return workload.Op{Do: "generate"} },
		Encode: func(buffer []byte, _ *workload.Op) ([]byte, bool, error) { return buffer, false, nil },
		Check:  check,
	}}
	return target
}

func byClientAndNumber(r *workload.Request) string { return fmt.Sprint(r.Client, "-", r.Seq) }
func byNumber(r *workload.Request) string          { return strconv.FormatUint(r.Seq, 10) }

func TestAServiceIsJudgedByItsOwnCheck(t *testing.T) {
	check := workload.Check{Name: "unique-ids", Judge: uniqueIDs}
	sound := issuing(byClientAndNumber, check)
	require.Equal(t, scenario.Pass, run(t, sound, scenario.New(sound)).Verdict)

	broken := issuing(byNumber, check)
	s := scenario.New(broken)
	result := run(t, broken, s)
	require.Equal(t, "unique-ids", result.Check())
	require.Len(t, result.Violation.Operations, 2)
	first, second := result.History[result.Violation.Operations[0]], result.History[result.Violation.Operations[1]]
	require.Equal(t, first.Result, second.Result)
	require.Less(t, first.CallStamp, second.CallStamp)

	small, story := tell(t, broken, s)
	require.Len(t, small.Workload.List, 2)
	require.Contains(t, story, `c1#1 returns: generate → "1"`)
	require.Contains(t, story, `c2#1 returns: generate → "1"`)
}

func TestWhateverACheckSaysHasAVerdict(t *testing.T) {
	for name, tc := range map[string]struct {
		judge        func([]*workload.Call) error
		check, words string // no check if the verdict is unknown
	}{
		"a plain error": {
			func([]*workload.Call) error { return errors.New("too few") }, "mine", "too few",
		},
		"it blames strangers": {
			func([]*workload.Call) error { return &workload.Anomaly{Blamed: []*workload.Call{nil, {}}} }, "mine", "gives no reason",
		},
		"undecided": {
			func([]*workload.Call) error { return fmt.Errorf("x: %w", &workload.Undecided{Reason: "never read"}) }, "", "x: never read",
		},
		"undecided without a reason": {
			func([]*workload.Call) error { return &workload.Undecided{} }, "", "the check mine gives no reason",
		},
		"a panic": {
			func([]*workload.Call) error { panic("oops") }, checkers.Panic, "the check mine of the service ids panics in clients_test.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			target := issuing(byNumber, workload.Check{Name: "mine", Judge: tc.judge})
			s := scenario.New(target)
			result := run(t, target, s)
			if tc.check == "" {
				require.Equal(t, scenario.Unknown, result.Verdict)
				require.Contains(t, result.Reason, tc.words)
				return
			}
			require.Equal(t, tc.check, result.Check())
			require.Contains(t, result.Violation.Message, tc.words)
			tell(t, target, s)
		})
	}
}

func TestAServiceWithoutACheckIsNotPassed(t *testing.T) {
	target := issuing(byNumber, workload.Check{})
	result := run(t, target, scenario.New(target))
	require.Equal(t, scenario.Unknown, result.Verdict)
	require.Contains(t, result.Reason, "ids has no Check or Model")
}

func TestACheckNeedsANameOfItsOwn(t *testing.T) {
	for _, tc := range []struct {
		check workload.Check
		want  string
	}{
		{workload.Check{Judge: uniqueIDs}, "needs Name and Judge"},
		{workload.Check{Name: "mine"}, "needs Name and Judge"},
		{workload.Check{Name: checkers.Liveness, Judge: uniqueIDs}, `"liveness" is built in`},
	} {
		target := issuing(byNumber, tc.check)
		require.ErrorContains(t, target.Validate(scenario.New(target)), tc.want)
	}
}
