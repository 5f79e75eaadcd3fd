package programs

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/testbed/suite"
	"github.com/quorumsim/quorumsim/internal/tools/catalog"
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targetfile"
)

const scenarios = "../../testdata/scenarios/programs"

const (
	etcdServer    = "targets/etcdserver"
	nats          = "targets/nats"
	hashicorpBolt = "examples/hashicorp-bolt"
)

func load(t *testing.T, folders ...string) (targets []*scenario.Target) {
	for _, folder := range folders {
		target, err := targetfile.Load("../../" + folder + "/target.yaml")
		require.NoError(t, err)
		if target.Unavailable != nil {
			t.Skip(target.Unavailable)
		}
		targets = append(targets, target)
	}
	return targets
}

func TestScenarios(t *testing.T) {
	suite.RequireRecordedChecks(t, scenarios, load(t, etcdServer, nats, hashicorpBolt)...)
}

func TestFingerprints(t *testing.T) {
	suite.RequireSteadyFingerprints(t, 5, load(t, etcdServer, nats, hashicorpBolt)...)
}

func TestTheCatalogDescribesEachTarget(t *testing.T) {
	for _, target := range load(t, etcdServer, nats) {
		standIn, err := scenario.Find(target.Name, catalog.Targets...)
		require.NoError(t, err)
		assert.Equal(t, target.Doc, standIn.Doc)
	}
}

func TestStoriesShowWhy(t *testing.T) {
	targets := load(t, etcdServer, nats)
	for name, cause := range map[string]string{
		"etcd-server-joiner-cannot-start": "n4 logs: fatal: discovery failed: incompatible with current running cluster",
		"nats-power-failure-loses-write":  "were not synced",
	} {
		target, s, err := scenario.Load(scenarios+"/"+name+".yaml", targets...)
		require.NoError(t, err)
		story, err := report.Story(target, s)
		require.NoError(t, err)
		assert.Contains(t, strings.Join(story, "\n"), cause)
	}
}

func TestUnsafeOptionsFail(t *testing.T) {
	for _, c := range []struct{ folder, option, value string }{
		{etcdServer, "unsafe-no-fsync", "true"},
		{etcdServer, "reads", "serializable"},
		{hashicorpBolt, "no-sync", "true"},
	} {
		target := load(t, c.folder)[0]
		g, err := explore.NewGenerator(target, explore.Pins{Options: map[string]string{c.option: c.value}})
		require.NoError(t, err)
		failed := false
		for seed := uint64(1); seed <= 300 && !failed; seed++ {
			s, err := g.Scenario(seed)
			require.NoError(t, err)
			r, err := scenario.Run(target, s, scenario.Probes{})
			require.NoError(t, err)
			failed = r.Verdict == scenario.Fail
		}
		assert.True(t, failed, c.option)
	}
}
