package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/workload"
)

func TestAServicesOwnCheckIsListedOnce(t *testing.T) {
	ids := &workload.Service{Name: "ids", Check: workload.Check{Name: "unique-ids"}}
	target := &scenario.Target{Services: []*workload.Service{ids, ids, workload.KV}}
	require.Equal(t, []entry{{Name: "unique-ids", Doc: "the check of the service ids"}}, serviceChecks(target))
}
