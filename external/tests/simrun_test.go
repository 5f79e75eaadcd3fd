package tests

import (
	"flag"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/cli"
	"github.com/quorumsim/quorumsim/internal/testbed/suite"
	"github.com/quorumsim/quorumsim/internal/tools/catalog"
	"github.com/quorumsim/quorumsim/scenario"
)

var install = flag.Bool("install", false, "also install the last commit by version, which compiles everything anew")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"simrun": func() { cli.Main(catalog.Targets...) }})
}

func TestScripts(t *testing.T) { suite.Scripts(t, "testdata", nil) }

func TestInstalledByVersion(t *testing.T) {
	if !*install {
		t.Skip("it takes minutes; ask for it with -install")
	}
	suite.Scripts(t, "testdata/install", nil)
}

// simrun lists these targets, and looks for the owner of a preset, without building them.
func TestTheCatalogDescribesEachTarget(t *testing.T) {
	for _, target := range targets {
		standIn, err := scenario.Find(target.Name, catalog.Targets...)
		require.NoError(t, err)
		assert.Equal(t, target.Doc, standIn.Doc)
		assert.Equal(t, target.Presets, standIn.Presets)
		assert.Equal(t, target.Nodes.OrDefault().Min, standIn.Nodes.OrDefault().Min)
		assert.Equal(t, target.Nodes.OrDefault().Max, standIn.Nodes.OrDefault().Max)
	}
}
