package tests

import (
	"testing"

	"github.com/quorumsim/quorumsim/external/targets/dbft"
	"github.com/quorumsim/quorumsim/external/targets/etcd"
	"github.com/quorumsim/quorumsim/external/targets/hashicorp"
	"github.com/quorumsim/quorumsim/internal/testbed/suite"
	"github.com/quorumsim/quorumsim/scenario"
)

var targets = []*scenario.Target{etcd.Target, hashicorp.Target, dbft.Target}

func TestScenarios(t *testing.T) { suite.RequireRecordedChecks(t, "../testdata/scenarios", targets...) }

func TestFingerprints(t *testing.T) { suite.RequireSteadyFingerprints(t, 100, etcd.Target) }
