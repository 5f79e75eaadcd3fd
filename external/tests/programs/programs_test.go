package programs

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/testbed/suite"
	"github.com/quorumsim/quorumsim/internal/tools/catalog"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targetfile"
)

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
	suite.RequireRecordedChecks(t, "../../testdata/scenarios/programs", load(t, etcdServer, nats, hashicorpBolt)...)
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
