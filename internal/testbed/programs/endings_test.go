package programs

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/worker/watchdog"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targetfile"
)

func TestAProgramThatEndsIsAFailure(t *testing.T) {
	for _, c := range []struct{ program, check, message, stack string }{
		{"exit", checkers.Exit, "n1 exits with status 1: giving up", "log: giving up"},
		{"exit-in-init", checkers.Exit, "n1 exits with status 3: no configuration", "log: no configuration"},
		{"usage", checkers.Exit, "n1 exits with status 2: flag provided but not defined: -wrong", "log: Usage of probe"},
		{"suicide", checkers.Exit, "n1 sends itself a signal (killed)", ""},
		{"panic", checkers.Panic, "n1 panics in main.dereferenceNil: runtime error: invalid memory address", "log: last words"},
		{"fatal", checkers.Panic, "sync: unlock of unlocked mutex", "endings.go"},
		{"overflow", checkers.Panic, "n1 panics in main.recurse: stack overflow", "endings.go"},
		{"loop", checkers.Hang, "n1 is in an endless loop", "main.spin"},
		{"hoard", checkers.Memory, "n1 keeps more memory than " + watchdog.MemoryVariable, ""},
	} {
		t.Run(c.program, func(t *testing.T) {
			switch c.check {
			case checkers.Hang:
				t.Setenv(watchdog.HangVariable, "500ms")
			case checkers.Memory:
				t.Setenv(watchdog.MemoryVariable, "200")
			}
			o := setup{node: args(c.program)}.run(t)
			require.Equal(t, c.check, o.Check(), o.ending())
			assert.Contains(t, o.Violation.Message, c.message)
			assert.Contains(t, o.Violation.Stack, c.stack)
		})
	}
}

func TestWaitingIsNoEndlessLoop(t *testing.T) {
	assert.Equal(t, []string{"awake"}, setup{node: args("sleep-in-init")}.finish(t))
	assert.Equal(t, []string{"due"}, setup{node: args("yield-until-due")}.finish(t))
	assert.Equal(t, []string{"due"}, setup{node: args("poll-until-due")}.finish(t))
}

func TestTimeSpeedsUpForAProgramThatSpins(t *testing.T) {
	if isEmulated() {
		t.Skip("it takes too long")
	}
	millions, err := strconv.Atoi(setup{node: args("retry-for-a-minute"), more: "calm: 2m"}.finish(t)[0])
	require.NoError(t, err)
	assert.Less(t, millions, 10)
}

func TestAProgramMayExitAfterAnInjectedError(t *testing.T) {
	o := setup{node: args("exit-on-error"), faults: "{at: 500ms, do: disk-error, how: sync, node: n1, for: 1s}"}.pass(t)
	require.Len(t, o.crashes["n1"], 1)
	require.Equal(t, []string{"starts", "starts"}, o.log["n1"])
}

func TestAProgramThatGivesUpIsJudgedAsIfItHadExited(t *testing.T) {
	s := setup{node: args("give-up"), faults: "{at: 500ms, do: disk-error, how: sync, node: n1, for: 200ms}", more: "calm: 9s"}
	s.observe = []targetfile.Rule{{Log: "out of service", Is: "gives-up"}}
	require.Equal(t, []string{"in service", "out of service", "in service"}, s.pass(t).log["n1"])
	s.observe[0].Log = "in service"
	require.Equal(t, "n1 gives up: in service", s.run(t).ending())
}

func TestEachTakeoverIsAnEpochOfItsOwn(t *testing.T) {
	s := setup{node: args("give-up"), nodes: 2, faults: "{when: leads, do: crash, node: n1, for: 1s}"}
	s.observe = []targetfile.Rule{{Log: "in service", Is: "takes-over"}}
	require.Len(t, s.pass(t).crashes["n1"], 1)
}

func TestAProgramMustStartAgainFromItsDisk(t *testing.T) {
	setup{node: args("fragile"), faults: "{at: 1s, do: crash, how: keep, node: n1, for: 1s}"}.pass(t)
	o := setup{node: args("fragile"), faults: "{at: 1s, do: crash, node: n1, for: 1s}"}.run(t)
	require.Equal(t, "n1 exits with status 1 as it starts again from its disk: state is empty", o.ending())
}

func TestACallThatIsNotSimulatedIsNamedUnlessItIsRefused(t *testing.T) {
	s := setup{node: args("unsimulated")}
	o := s.run(t)
	require.Equal(t, scenario.Unknown, o.Verdict)
	require.Regexp(t, `^n1 needs the system call inotify_init1, .* main\.watchFiles \(\S*endings\.go:\d+\).* refuse`, o.Reason)
	s.refuse = args("inotify_init1")
	require.Equal(t, []string{"inotify: function not implemented"}, s.finish(t))
}
