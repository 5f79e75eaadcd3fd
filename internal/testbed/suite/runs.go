package suite

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/scenario"
)

// RequireRecordedChecks demands that each scenario in a folder fails the check that it records, or passes if it records none.
func RequireRecordedChecks(t *testing.T, dir string, targets ...*scenario.Target) {
	files, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			target, s, err := scenario.Load(file, targets...)
			for _, other := range targets {
				if other.Unavailable != nil && errors.Is(err, other.Unavailable) {
					t.Skip(err)
				}
			}
			require.NoError(t, err)
			r, err := scenario.Run(target, s, scenario.Probes{})
			require.NoError(t, err)
			require.NotEqual(t, scenario.Unknown, r.Verdict)
			require.Equal(t, s.Recorded.Check, r.Check(), "%+v", r.Violation)
		})
	}
}

// RequireSteadyFingerprints demands that a seed names one run, whatever ran before it.
// CI also compares the logged sums between amd64 and arm64.
func RequireSteadyFingerprints(t *testing.T, seeds uint64, targets ...*scenario.Target) {
	for _, target := range targets {
		g, err := explore.NewGenerator(target, explore.Pins{})
		require.NoError(t, err)
		fingerprint := func(seed uint64) uint64 {
			s, err := g.Scenario(seed)
			require.NoError(t, err)
			r, err := scenario.Run(target, s, scenario.Probes{})
			require.NoError(t, err)
			return uint64(r.Fingerprint)
		}
		var forwards, backwards uint64
		for i := range seeds {
			forwards += fingerprint(i)
		}
		for i := range seeds {
			backwards += fingerprint(seeds - 1 - i)
		}
		require.Equal(t, forwards, backwards)
		t.Logf("%s fingerprints add up to %x", target.Name, forwards)
	}
}
