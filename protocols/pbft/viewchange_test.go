package pbft_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/protocols/pbft"
)

// strand leaves sequence 1 empty and request b prepared at sequence 2 on replicas 2 and 3, then cuts off the primary.
// The next primary, replica 1, has seen nothing of b.
func strand(c *cluster) {
	c.drop = func(p packet) bool { return p.Seq == 1 || p.to == 1 || p.Type == pbft.Commit }
	c.client.Cancel(c.submit("a"))
	c.client.Cancel(c.submit("b"))
	c.drain()
	c.drop = func(p packet) bool { return isolate(0)(p) || p.Type == pbft.Commit && p.View == 0 }
}

func TestViewChangeCarriesAPreparedRequest(t *testing.T) {
	c := newCluster(t, smallConfig(4))
	strand(c)
	require.Equal(t, 1, c.count(2, pbft.Prepared))
	require.Zero(t, c.count(2, pbft.Committed))
	c.restart(2)
	c.restart(3)

	require.Equal(t, "b;c;", c.do("c"))
	for id := pbft.ID(1); id < 4; id++ {
		order := make([]string, c.count(id, pbft.Delivered))
		for _, e := range c.events[id] {
			if e.Kind == pbft.Executed {
				order[e.Seq-1] += string(e.Message.Payload)
			}
		}
		require.Equal(t, []string{"", "b", "c"}, order, "a null request, b at its old sequence, and then the new request")
		require.EqualValues(t, 1, c.replicas[id].Status().View)
	}
}

func TestNewViewIsRecomputed(t *testing.T) {
	c := newCluster(t, smallConfig(4))
	strand(c)
	c.do("c")
	honest := c.find(1, pbft.NewView)
	for name, change := range map[string]func(*pbft.Message){
		"drops the request": func(m *pbft.Message) { m.Attached = m.Attached[:4] },
		"nulls the request": func(m *pbft.Message) {
			m.Attached[4] = c.resign(m.Attached[4], func(p *pbft.Message) { p.Attached = nil })
		},
		"too few view changes":  func(m *pbft.Message) { m.Attached = m.Attached[1:] },
		"repeats a view change": func(m *pbft.Message) { m.Attached[0] = m.Attached[1] },
		"strips the certificates": func(m *pbft.Message) {
			m.Attached = m.Attached[:3]
			for i, vc := range m.Attached {
				m.Attached[i] = &pbft.Message{Header: vc.Header, Signature: vc.Signature, Attached: vc.Attached[:1]}
			}
		},
		"not from the primary": func(m *pbft.Message) { m.From = 2 },
	} {
		t.Log(name)
		c.requireRejected(0, c.resign(honest, change))
	}
	c.deliver(packet{1, 0, honest})
	require.EqualValues(t, 1, c.replicas[0].Status().View)
}

func TestBackoffDoublesWithEachFailedView(t *testing.T) {
	for dead, timeouts := range map[int]time.Duration{1: 1, 2: 1 + 2, 3: 1 + 2 + 4} {
		c := newTrustingCluster(t, smallConfig(10))
		c.drop = isolate([]pbft.ID{0, 1, 2}[:dead]...)
		c.do("a")
		require.Equal(t, c.cfg.RetryInterval+timeouts*c.cfg.ViewTimeout, c.now)
		require.EqualValues(t, dead, c.replicas[9].Status().View)
	}
}

func TestReplicaThatLeftAloneWaitsAndKeepsUp(t *testing.T) {
	c := newTrustingCluster(t, smallConfig(4))
	c.drop = func(p packet) bool { return p.to == 0 || p.to != 3 && p.Type == pbft.Request }
	ticket := c.submit("a")
	c.runFor(20 * time.Second)
	c.drop = nil
	c.await(ticket)
	want := c.do("b c d e f")
	c.runFor(2 * c.cfg.RetryInterval)
	require.Equal(t, pbft.ReplicaStatus{View: 1, Changing: true, Primary: 1, Executed: 6, Stable: 4}, c.replicas[3].Status())
	require.Zero(t, c.replicas[0].Status().View)
	require.Contains(t, c.journals[3].text, want)
	require.False(t, slices.ContainsFunc(c.sent, func(p packet) bool { return p.from == 3 && p.Type == pbft.Prepare }))
}

func TestReplicaJoinsAtFPlusOneAndLostViewChangesAreRepeated(t *testing.T) {
	c := newTrustingCluster(t, smallConfig(4))
	c.drop = func(p packet) bool {
		lost := (p.Type == pbft.ViewChange || p.Type == pbft.NewView) && c.now < 5*time.Second
		return isolate(0)(p) || lost || p.to == 3 && p.Type == pbft.Request
	}
	require.Equal(t, "a;", c.do("a"))
	require.Equal(t, 1, c.count(3, pbft.Joined))
	require.EqualValues(t, 1, c.replicas[3].Status().View)
}
