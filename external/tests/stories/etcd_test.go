package stories

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/external/targets/etcd"
	"github.com/quorumsim/quorumsim/internal/testbed/suite"
	"github.com/quorumsim/quorumsim/scenario"
)

func TestStoriesAreTrue(t *testing.T) {
	suite.RequireTrueStories(t, map[string]suite.Source{
		"leases": {Target: etcd.Target, Pins: explore.Pins{Options: map[string]string{"reads": "lease"}}, Failures: 2},
		"wiped":  {Target: etcd.Target, Pins: explore.Pins{Faults: []string{"default", "wipe", "corrupt"}}, Failures: 8},
	})
}

func TestStoriesOfFindingsAreTrue(t *testing.T) {
	files, err := filepath.Glob("../../testdata/scenarios/etcd-*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		target, s, err := scenario.Load(file, etcd.Target)
		require.NoError(t, err)
		if s.Recorded.Check != "" {
			suite.RequireTruth(t, target, s)
		}
	}
}
