package pbft_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/protocols/pbft"
)

// request returns a well-signed request that the client's own rules need not allow.
func (c *cluster) request(timestamp pbft.Timestamp, command []byte) *pbft.Message {
	header := pbft.Header{Type: pbft.Request, From: clientID, Timestamp: timestamp}
	return c.resign(&pbft.Message{Header: header, Payload: command}, func(*pbft.Message) {})
}

const hostLimit = 1 << 14

func tooLarge(p packet) bool { return len(p.Encode(nil)) > hostLimit }

func TestRequestThatNoPrePrepareCouldCarryDoesNotStallTheCluster(t *testing.T) {
	cfg := smallConfig(4)
	cfg.MaxCommand, cfg.Pipeline = 8, 1
	c := newTrustingCluster(t, cfg)
	c.drop = tooLarge
	huge := c.request(2, make([]byte, hostLimit-100))
	for id := range pbft.ID(cfg.Replicas) {
		require.False(t, tooLarge(packet{clientID, id, huge}))
		c.deliver(packet{clientID, id, huge})
	}
	require.Equal(t, "12345678;", c.do("12345678"))
	c.requireRejected(1, c.resign(c.find(0, pbft.PrePrepare), func(m *pbft.Message) { m.Seq, m.Attached[0] = 2, huge }))

	_, err := c.client.Submit(c.now, []byte("123456789"))
	require.ErrorContains(t, err, "9 bytes, and MaxCommand is 8")
}

// No signature covers a proof's own Signature field, and a primary copies view changes into its NewView.
func TestPaddedViewChangeDoesNotBloatTheNewView(t *testing.T) {
	c := newTrustingCluster(t, smallConfig(4))
	c.drop = func(p packet) bool { return isolate(0)(p) || tooLarge(p) }
	padding := &pbft.Message{Header: pbft.Header{Type: pbft.CheckpointProof}, Signature: make([]byte, hostLimit-200)}
	for view := pbft.View(1); view < 4; view++ {
		padded := &pbft.Message{Header: pbft.Header{Type: pbft.ViewChange, View: view}, Attached: []*pbft.Message{padding}}
		padded = c.resign(padded, func(*pbft.Message) {})
		require.False(t, tooLarge(packet{0, 1, padded}))
		require.NoError(t, c.replicas[view].Step(0, padded))
	}
	require.Equal(t, "a;", c.do("a"))
	require.EqualValues(t, 1, c.replicas[2].Status().View)

	_, err := pbft.Decode(padding.Encode(nil))
	require.ErrorContains(t, err, "a CheckpointProof cannot carry")
}

func TestPrimaryThatExecutesLastTakesTheClientsNextRequest(t *testing.T) {
	cfg := smallConfig(4)
	cfg.ClientWindow = 1
	c := newTrustingCluster(t, cfg)
	c.drop = func(p packet) bool { return p.to == 0 && p.Type == pbft.Commit }
	require.Equal(t, "a;b;", c.do("a b"))
	require.Zero(t, c.count(clientID, pbft.Retried))
}

// The client gives the backups one request, and keeps the primary's queue full of others.
func TestFloodingClientCannotDeposeAnHonestPrimary(t *testing.T) {
	cfg := smallConfig(4)
	cfg.Pipeline, cfg.MaxBatch = 1, 1
	c := newTrustingCluster(t, cfg)
	var last pbft.Timestamp
	flood := func() {
		for range 2 * cfg.ClientWindow {
			last++
			c.deliver(packet{clientID, 0, c.request(last, []byte("?"))})
		}
		require.LessOrEqual(t, c.replicas[0].Status().Waiting, cfg.ClientWindow+cfg.Pipeline*cfg.MaxBatch)
	}
	c.drop = func(p packet) bool {
		if p.Type == pbft.Request {
			flood()
		}
		return false
	}
	for id := pbft.ID(1); id < 4; id++ {
		c.deliver(packet{clientID, id, c.request(1<<40, []byte("x"))})
	}
	c.runFor(3 * time.Second)
	require.False(t, slices.ContainsFunc(c.sent, func(p packet) bool { return p.Type == pbft.ViewChange }))
	require.Equal(t, "x;", c.journals[1].text)
}

func TestMemberWithAnothersKeyIsRefused(t *testing.T) {
	c := newCluster(t, smallConfig(4))
	replica, client := c.member(1), c.member(clientID)
	replica.Authenticator, client.Authenticator = keyring[2], keyring[2]
	_, err := pbft.NewReplica(c.cfg, replica, &journal{}, &pbft.MemoryStorage{}, 0)
	require.ErrorContains(t, err, "member 1 cannot verify its own signature")
	_, err = pbft.NewClient(c.cfg, client, 0)
	require.ErrorContains(t, err, "member 64 cannot verify its own signature")
}
