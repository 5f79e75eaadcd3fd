package programs

import (
	"debug/buildinfo"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/engine/process"
	"github.com/quorumsim/quorumsim/scenario"
)

func (s setup) untraced(t *testing.T) scenario.Fingerprint {
	target, parsed := s.prepare(t)
	result, err := scenario.Run(target, parsed, scenario.Probes{})
	require.NoError(t, err)
	return result.Fingerprint
}

func TestASeedNamesARun(t *testing.T) {
	s := setup{node: args("store churn"), client: args("client"), more: busy + "\nnetwork: {loss: 5%, duplicate: 5%}",
		faults: "{at: 1s, do: crash, how: tear, node: n1, for: 100ms}"}
	other := s
	other.seed = 2

	process.Shutdown()
	fresh := s.untraced(t)
	assert.NotEqual(t, fresh, other.untraced(t))
	traced := s.pass(t)
	assert.Equal(t, fresh, traced.Fingerprint, "with a trace, from a used template")

	var collections int
	_, err := fmt.Sscanf(traced.log["n1"][0], "%d collections", &collections)
	require.NoError(t, err)
	assert.GreaterOrEqual(t, collections, 3)

	process.Shutdown()
	other.untraced(t)
	assert.Equal(t, fresh, s.untraced(t), "from the template of another seed")
}

// Its length would move the program's addresses, and a scenario would not replay elsewhere.
func TestNoPathOfThisMachineIsInAProgram(t *testing.T) {
	setup{}.prepare(t)
	if isEmulated() {
		t.Skip("the program is behind a script")
	}
	part, _ := simulatedProbe()
	info, err := buildinfo.ReadFile(part.Executable)
	require.NoError(t, err)
	require.Contains(t, info.String(), "golang.org/x/sys")
	require.NotRegexp(t, `[\s=]/`, info.String())
}

func TestEachStartHasItsOwnRandomNumbersAndTimes(t *testing.T) {
	s := setup{node: args("origin"), nodes: 3, faults: "{at: 1s, do: crash, node: all, for: 1s}"}
	log, seen := s.pass(t).log, map[string]bool{}
	for _, lines := range log {
		for _, value := range args(lines[0] + " " + lines[1]) {
			assert.False(t, seen[value], "%s is there twice in %v", value, log)
			seen[value] = true
		}
	}
	assert.Len(t, seen, 3*2*6)
	assert.Equal(t, log, s.pass(t).log)
	process.Shutdown()
	assert.Equal(t, log, s.pass(t).log)
}
