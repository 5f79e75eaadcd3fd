package suite

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/testbed/oracle"
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/scenario"
)

var scale = flag.Int("stories", 1, "hold so many times as many stories to their traces")

// maxStoryLines is what the manual promises.
const maxStoryLines = 22

// Tell returns the story of a scenario, which must be short and printable.
func Tell(t *testing.T, target *scenario.Target, s *scenario.Scenario) string {
	t.Helper()
	lines, err := report.Story(target, s)
	require.NoError(t, err)
	require.LessOrEqual(t, len(lines), maxStoryLines)
	for _, line := range lines {
		require.False(t, strings.ContainsFunc(line, unicode.IsControl), "%q", line)
	}
	return strings.Join(lines, "\n")
}

// Hear returns the story of a failing scenario, and the oracle that knows its run.
func Hear(t *testing.T, target *scenario.Target, s *scenario.Scenario) ([]string, *oracle.Oracle) {
	t.Helper()
	story := strings.Split(Tell(t, target, s), "\n")
	o, err := oracle.New(target, s)
	require.NoError(t, err)
	return story, o
}

// RequireTruth returns the story of a failing scenario, all of which the trace must bear out.
func RequireTruth(t *testing.T, target *scenario.Target, s *scenario.Scenario) string {
	t.Helper()
	lines, o := Hear(t, target, s)
	story := strings.Join(lines, "\n")
	require.NoError(t, o.Check(lines), "seed %d, with %d faults:\n%s", s.Seed, len(s.Faults), story)
	return story
}

// A Source is a way to draw runs that fail.
type Source struct {
	Target   *scenario.Target
	Pins     explore.Pins
	Failures int
	Only     []string // the checks whose failures count; nil for all
}

// Failing returns the first scenarios of a source that fail.
func (from Source) Failing(t *testing.T, count int) (found []*scenario.Scenario) {
	t.Helper()
	g, err := explore.NewGenerator(from.Target, from.Pins)
	require.NoError(t, err)
	for seed := uint64(1); len(found) < count; seed++ {
		require.Less(t, seed, uint64(5000*count), "too few seeds fail")
		s, err := g.Scenario(seed)
		require.NoError(t, err)
		result, err := scenario.Run(from.Target, s, scenario.Probes{})
		require.NoError(t, err)
		if result.Violation != nil && (from.Only == nil || slices.Contains(from.Only, result.Check())) {
			found = append(found, s)
		}
	}
	return found
}

// RequireTrueStories holds every statement of a story to the trace: as seeds draw their runs, and after shrinking.
func RequireTrueStories(t *testing.T, sources map[string]Source) {
	const shrinkEvery = 8
	for name, from := range sources {
		t.Run(name, func(t *testing.T) {
			for i, s := range from.Failing(t, from.Failures**scale) {
				RequireTruth(t, from.Target, s)
				if i%shrinkEvery == 1 {
					shrunk, err := explore.Shrink(t.Context(), from.Target, s)
					require.NoError(t, err)
					RequireTruth(t, from.Target, shrunk.Scenario)
				}
			}
		})
	}
}
