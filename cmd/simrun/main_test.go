package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/testbed/suite"
	"github.com/quorumsim/quorumsim/internal/tools/zoo"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"simrun": main}) }

func TestScripts(t *testing.T) { suite.Scripts(t, "testdata", nil) }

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

func TestScenarios(t *testing.T) {
	suite.RequireRecordedChecks(t, "../../testdata/scenarios", raft.Target, pbft.Target)
}

func TestFingerprints(t *testing.T) {
	suite.RequireSteadyFingerprints(t, 100, raft.Target, pbft.Target)
}
