package pbft_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/protocols/pbft"
)

// samples returns the richest message of each type from a run with a view change and a state transfer.
func samples(t require.TestingT) map[pbft.Type]*pbft.Message {
	c := newTrustingCluster(t, smallConfig(4))
	strand(c)
	c.do("c d e")
	c.drop = nil
	c.runFor(time.Second)
	richest := map[pbft.Type]*pbft.Message{}
	for _, p := range c.sent {
		if old := richest[p.Type]; old == nil || len(p.Encode(nil)) > len(old.Encode(nil)) {
			richest[p.Type] = p.Message
		}
	}
	require.Subset(t, richest, []pbft.Type{pbft.NewView, pbft.State, pbft.CommitProof})
	return richest
}

func TestEncodingsRoundTrip(t *testing.T) {
	for _, m := range samples(t) {
		data := m.Encode(nil)
		decoded, err := pbft.Decode(data)
		require.NoError(t, err)
		require.Equal(t, data, decoded.Encode(nil))
		require.Equal(t, m.Header, decoded.Header)
		for cut := range data {
			_, err = pbft.Decode(data[:cut])
			require.Error(t, err)
		}
		_, err = pbft.Decode(append(data, 0))
		require.ErrorContains(t, err, "1 bytes follow")

		text, err := json.Marshal(m)
		require.NoError(t, err)
		var parsed pbft.Message
		require.NoError(t, json.Unmarshal(text, &parsed))
		require.Equal(t, data, parsed.Encode(nil))
	}
}

func TestDecodeBoundsNesting(t *testing.T) {
	inner := &pbft.Message{Header: pbft.Header{Type: pbft.NewView}}
	_, err := pbft.Decode((&pbft.Message{Header: inner.Header, Attached: []*pbft.Message{inner}}).Encode(nil))
	require.ErrorContains(t, err, "a NewView cannot be attached to a NewView")
}

// FuzzDecode also hands what decodes to members that believe every signature, which must not bring them down.
func FuzzDecode(f *testing.F) {
	for _, m := range samples(f) {
		f.Add(m.Encode(nil))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := pbft.Decode(data)
		if err != nil {
			return
		}
		again, err := pbft.Decode(m.Encode(nil))
		require.NoError(t, err)
		require.Equal(t, m, again)
		require.Contains(t, m.String(), m.Type.String())
		c := newTrustingCluster(t, smallConfig(4))
		c.submit("a")
		c.client.Step(0, m)
		require.NoError(t, c.replicas[2].Step(0, m))
	})
}
