package pbft

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/protocols/pbft"
	"github.com/quorumsim/quorumsim/sim"
)

var keyrings = map[string]keyring{"cheap": &cheapKeys{}, "real": newRealKeys(4, 1)}

func TestASignatureCoversEveryByteOfTheHeader(t *testing.T) {
	for name, keys := range keyrings {
		m := &pbft.Message{Header: pbft.Header{Type: pbft.Prepare, From: 1, View: 2, Seq: 3}}
		signature, checker := keys.of(1).Sign(&m.Header), keys.of(2)
		require.True(t, checker.Verify(&m.Header, signature), name)
		const emptyFields = 3
		for i := range len(m.Encode(nil)) - emptyFields {
			data := m.Encode(nil)
			data[i] ^= 1
			changed, err := pbft.Decode(data)
			require.NoError(t, err)
			require.False(t, checker.Verify(&changed.Header, signature), "%s, byte %d", name, i)
		}
	}
}

func TestALiarCanSignOnlyAsAFaultyNode(t *testing.T) {
	for name, keys := range keyrings {
		l := liar{&faults.Liar{From: 1, Faulty: sim.SetOf(1, 3)}, &cluster{keys: keys}}
		for _, id := range []pbft.ID{0, 1, 2, 3, pbft.FirstClient} {
			m := l.sign(&pbft.Message{Header: pbft.Header{Type: pbft.Commit, From: id}})
			require.Equal(t, l.Faulty.Has(address(id)), keys.of(1).Verify(&m.Header, m.Signature), "%s, as %d", name, id)
		}
	}
}
