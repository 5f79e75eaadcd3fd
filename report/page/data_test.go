package page

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// Raft's nodes describe their role and term, which the bands get from other events: the two must agree after every handler.
func TestLanesAgreeWithTheNodes(t *testing.T) {
	g, err := explore.NewGenerator(raft.Target, explore.Pins{Options: map[string]string{"fsync": "false"}})
	require.NoError(t, err)
	termsLost := 0
	for seed := uint64(1); seed <= 60; seed++ {
		s, err := g.Scenario(seed)
		require.NoError(t, err)
		r, err := recording.Record(raft.Target, s)
		require.NoError(t, err)
		for _, l := range lanes(r) {
			termsLost += checkLane(t, r, l)
		}
	}
	assert.Positive(t, termsLost, "no restart has lost a term")
}

// checkLane returns how often the node is seen to have gone back to term 0.
func checkLane(t *testing.T, r *recording.Recording, l lane) (termsLost int) {
	t.Helper()
	before := "0"
	for place := range r.Events {
		e := &r.Events[place]
		if e.Node != l.Name || l.Client || e.Kind == trace.MissedEvent {
			continue
		}
		about := []any{"seed %d, step %d", r.Scenario.Seed, e.Step}
		b := l.Bands[slices.IndexFunc(l.Bands, func(b band) bool { return b.To < 0 || place < b.To })]
		require.Equal(t, e.Observation.Kind == trace.Crashes, b.Down, about...)
		if e.Kind != trace.StateEvent || !endsItsStep(r, place) {
			continue
		}
		role, term := e.State[0].Value, e.State[1].Value
		require.Equal(t, role, b.Role, about...)
		require.Equal(t, role == "leader", b.Leads, about...)
		if term != "0" {
			require.Equal(t, "term "+term, b.Epoch, about...)
		} else {
			require.Empty(t, b.Epoch, about...)
		}
		if term == "0" && before != "0" {
			termsLost++
		}
		before = term
	}
	return termsLost
}

// endsItsStep reports whether a node does no more in the step of an event. A band shows how a step ends.
func endsItsStep(r *recording.Recording, place int) bool {
	e := &r.Events[place]
	for _, later := range r.Events[place+1:] {
		if later.Step != e.Step {
			break
		}
		if later.Node == e.Node {
			return false
		}
	}
	return true
}

func TestALeaderThatCrashesAtOnceHasItsBand(t *testing.T) {
	target, s, err := scenario.Parse("brief", []byte("target: raft\nfaults: [{when: leads, do: crash, node: that, for: 1s}]"), raft.Target)
	require.NoError(t, err)
	r, err := recording.Record(target, s)
	require.NoError(t, err)
	crash := r.Spans()[0].Start
	all := lanes(r)
	bands := all[slices.IndexFunc(all, func(l lane) bool { return l.Name == crash.Involved[0] })].Bands
	down := slices.IndexFunc(bands, func(b band) bool { return b.Down })
	assert.True(t, bands[down-1].Leads)
	assert.True(t, strings.HasPrefix(bands[down-1].Epoch, "term "))
	assert.Empty(t, bands[down].Epoch)
}

// At every event, each fault that is in force has a row to itself, or is counted in the overflow.
func TestBarsNeverOverlap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var faults []fault
		end := 0
		for range rapid.IntRange(0, 40).Draw(t, "faults") {
			end += rapid.IntRange(1, 20).Draw(t, "gap")
			length := rapid.SampledFrom([]int{0, 1, 30, 200, 1000}).Draw(t, "length")
			faults = append(faults, fault{From: end, To: end + length, Lasts: length > 0})
		}
		overflows := assignRows(faults)
		for at := range end + 1001 {
			var bars [maxRows + 1]int
			for _, f := range faults {
				if f.From == at || f.From < at && at < f.To {
					bars[f.Row]++
				}
			}
			counted := 0
			for _, c := range overflows {
				if c.From <= at && at < c.To {
					counted += c.Count
				}
			}
			if slices.Max(bars[:maxRows]) > 1 || counted != bars[maxRows] {
				t.Fatalf("at event %d the rows have %v bars, and the overflow counts %d", at, bars, counted)
			}
		}
	})
}
