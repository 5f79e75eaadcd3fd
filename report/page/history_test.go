package page_test

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/report/page"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/raft"
	"github.com/quorumsim/quorumsim/workload"
)

func TestAServiceWithoutAModelHasAPage(t *testing.T) {
	service, target := *workload.Adder, *raft.Target
	service.Name, service.Model = "own", nil
	target.Services = []*workload.Service{&service}
	s := scenario.New(&target)
	s.Workload.Service = "own"
	require.NoError(t, page.Write(io.Discard, &target, s))
}
