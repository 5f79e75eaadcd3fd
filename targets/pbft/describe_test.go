package pbft

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/protocols/pbft"
	"github.com/quorumsim/quorumsim/workload"
)

func TestARequestShowsItsCommandOnlyIfThatIsText(t *testing.T) {
	put, _, err := workload.KV.Encode(nil, &workload.Op{Do: "put", Key: "x", Value: "1"})
	require.NoError(t, err)
	m := &pbft.Message{Payload: put}
	m.Type, m.From, m.Timestamp = pbft.Request, 64, 3
	require.Equal(t, "c1#3", describe(m))
	m.Payload = []byte("1 + 1")
	require.Equal(t, `c1#3 "1 + 1"`, describe(m))
}
