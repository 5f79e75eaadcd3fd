package programs

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targetfile"
)

func (s setup) drawn(t *testing.T) (target *scenario.Target, scenarios []*scenario.Scenario) {
	target, _ = s.prepare(t)
	g, err := explore.NewGenerator(target, explore.Pins{})
	require.NoError(t, err)
	for seed := range uint64(300) {
		drawn, err := g.Scenario(seed)
		require.NoError(t, err)
		require.NoError(t, target.Validate(drawn), "seed %d", seed)
		scenarios = append(scenarios, drawn)
	}
	return target, scenarios
}

func TestStaggeredNodesStartInTurnAndAreLeftAlone(t *testing.T) {
	s := setup{node: args("origin"), nodes: 3, stagger: 2 * time.Second, more: "calm: 7s"}
	times := s.pass(t).times
	assert.Equal(t, []time.Duration{0, 2 * time.Second, 4 * time.Second}, []time.Duration{times["n1"][0], times["n2"][0], times["n3"][0]})

	lossy := setup{node: args("store"), client: args("client"), stagger: time.Second}
	lossy.more = "calm: 5s\nnetwork: {loss: 100%}\n" +
		"workload: {clients: 1, operations: [{client: c1, at: 500ms, do: get, key: x}, {client: c1, at: 2s, do: get, key: x}]}"
	history := lossy.pass(t).History
	assert.Less(t, history[0].End, time.Second)
	assert.Greater(t, history[len(history)-1].End, 5*time.Second)

	target, scenarios := s.drawn(t)
	for _, drawn := range scenarios {
		model, err := target.Model(drawn)
		require.NoError(t, err)
		require.Empty(t, model.Breaches(), "seed %d", drawn.Seed)
	}

	s.faults = "{at: 5s, do: crash, node: n3}"
	_, early := s.prepare(t)
	model, err := target.Model(early)
	require.NoError(t, err)
	require.Len(t, model.Breaches(), 1)
	assert.Equal(t, "a fault before 6s; it needs that long to form", model.Breaches()[0].Text)
}

func TestSeedsWaitOnlyForWhatTheLogCanSay(t *testing.T) {
	words := func(rules ...targetfile.Rule) map[string]bool {
		found := map[string]bool{}
		_, scenarios := setup{node: args("idle"), nodes: 3, observe: rules}.drawn(t)
		for _, drawn := range scenarios {
			for _, f := range drawn.Faults {
				found[f.When], found[string(f.Node)] = true, true
			}
		}
		return found
	}
	silent, telling := words(), words(targetfile.Rule{Log: "elected", Is: "takes-over"}, targetfile.Rule{Log: "saved", Is: "saves"})
	for word, isTold := range map[string]bool{"leads": true, "leader": true, "saves": true, "commits": false, "enters": false} {
		assert.False(t, silent[word], word)
		assert.Equal(t, isTold, telling[word], word)
	}
}
