package clients_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/workload"
)

func TestAClientsTimeoutHasALimit(t *testing.T) {
	c := &workload.Config{Clients: 1, Keys: 1, Timeout: clients.MaxTimeout}
	require.NoError(t, clients.ValidateConfig(c))
	c.Timeout++
	require.ErrorContains(t, clients.ValidateConfig(c), "at most an hour")
}
