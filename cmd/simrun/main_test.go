package main

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/tools/zoo"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/etcd"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// Every kept scenario fails the check that it records, or passes if it records none.
func TestScenarios(t *testing.T) {
	files, err := filepath.Glob("../../testdata/scenarios/*.yaml")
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

func TestZooEditsMatchOnce(t *testing.T) {
	bugs, err := zoo.Load("../../testdata/zoo")
	require.NoError(t, err)
	for _, bug := range bugs {
		_, err := bug.Plant("../..")
		require.NoError(t, err)
		require.NotEmpty(t, bug.Wrong, bug.Name)
		require.NotEmpty(t, bug.Report, bug.Name)
	}
}

// A seed names one run, whatever ran before it. CI also compares the logged sums between amd64 and arm64.
func TestFingerprints(t *testing.T) {
	const seeds = 100
	for _, target := range []*scenario.Target{raft.Target, pbft.Target, etcd.Target} {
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
		for i := range uint64(seeds) {
			forwards += fingerprint(i)
		}
		for i := range uint64(seeds) {
			backwards += fingerprint(seeds - 1 - i)
		}
		require.Equal(t, forwards, backwards)
		t.Logf("%s fingerprints add up to %x", target.Name, forwards)
	}
}
