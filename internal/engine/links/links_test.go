package links_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/sim"
)

const (
	ms   = time.Millisecond
	sent = 4000
)

// arrivals records the numbers that n1 sends to n2, all at time zero, as they arrive.
type arrivals struct {
	sim     *kernel.Sim
	numbers []int
	times   []time.Duration
}

func (a *arrivals) Timer(int) {}

func (a *arrivals) Receive(_ sim.ID, message any) {
	a.numbers, a.times = append(a.numbers, message.(int)), append(a.times, a.sim.Now())
}

func send(config network.Config, prepare func(n *links.Network, from, to []*sim.Env)) *arrivals {
	a := &arrivals{sim: kernel.New(kernel.Config{Seed: 7})}
	for id := range sim.FirstNodes(2).All() {
		a.sim.Add(id, func(*sim.Env) sim.Node { return a }).Restart()
	}
	n, envs := links.New(a.sim, config), a.sim.Envs()
	if prepare != nil {
		prepare(n, envs[:1], envs[1:])
	}
	for i := range sent {
		envs[0].Send(2, i+1)
	}
	a.sim.Run(sim.Forever, 1e6)
	return a
}

var spread = sim.Range{Min: 10 * ms, Max: 90 * ms}

func TestDistributions(t *testing.T) {
	for name, quartiles := range map[string][3]float64{"uniform": {30, 50, 70}, "normal": {42, 50, 58}, "exponential": {15, 20, 30}} {
		a := send(network.Config{Latency: spread, Distribution: name}, nil)
		require.GreaterOrEqual(t, a.times[0], spread.Min)
		require.LessOrEqual(t, a.times[sent-1], spread.Max)
		for i, want := range quartiles {
			require.InDelta(t, want, float64(a.times[(i+1)*sent/4]/ms), 2, name)
		}
		require.False(t, slices.IsSorted(a.numbers))
	}
}

func TestChances(t *testing.T) {
	require.InDelta(t, 0.9*sent, len(send(network.Config{Loss: 10 * sim.Percent}, nil).numbers), 60)
	require.InDelta(t, 1.1*sent, len(send(network.Config{Duplicate: 10 * sim.Percent}, nil).numbers), 60)
	late := send(network.Config{Delay: 10 * sim.Percent, DelayBy: spread}, nil)
	require.InDelta(t, 0.9*sent, slices.IndexFunc(late.times, func(at time.Duration) bool { return at > 0 }), 60)
	calm := send(network.Config{Loss: sim.Always}, func(n *links.Network, _, _ []*sim.Env) { n.Calm() })
	require.Len(t, calm.numbers, sent)
}

func TestInOrderLinksKeepOrderUnderDelay(t *testing.T) {
	a := send(network.Config{Latency: spread, InOrder: true, Delay: sim.Percent, DelayBy: spread}, nil)
	require.Len(t, a.numbers, sent)
	require.True(t, slices.IsSorted(a.numbers))
}

func TestLinkOverridesOnlyItsDirection(t *testing.T) {
	fast := network.Link{From: 1, Latency: sim.Range{Min: ms, Max: ms}}
	require.Equal(t, ms, send(network.Config{Latency: spread, Links: []network.Link{fast}}, nil).times[sent-1])
	require.Len(t, send(network.Config{Links: []network.Link{{From: 2, Loss: sim.Always}}}, nil).numbers, sent)
}

func TestCutsOverlapAndHaveADirection(t *testing.T) {
	require.Empty(t, send(network.Config{}, func(n *links.Network, from, to []*sim.Env) {
		n.Cut(from, to)
		n.Cut(from, to)()
	}).numbers)
	require.Len(t, send(network.Config{}, func(n *links.Network, from, to []*sim.Env) { n.Cut(to, from) }).numbers, sent)
}

func TestARuleForOneMessageDisturbsNoOther(t *testing.T) {
	whole := send(network.Config{Latency: spread}, nil).numbers
	rest := send(network.Config{Latency: spread}, func(n *links.Network, from, _ []*sim.Env) {
		n.Add(&links.Rule{From: from, Nth: 17, Action: links.Drop})
	}).numbers
	require.Equal(t, slices.DeleteFunc(whole, func(n int) bool { return n == 17 }), rest)
}

func TestALinkCanHaveNoLossAndNoLatency(t *testing.T) {
	config := network.Config{Latency: spread, Loss: sim.Always, Links: []network.Link{{Latency: sim.Instant, Loss: sim.Never}}}
	require.Equal(t, make([]time.Duration, sent), send(config, nil).times)
	require.Zero(t, config.MaxLatency())
}

func TestNothingOvertakesAHeldMessageOnALinkThatKeepsOrder(t *testing.T) {
	a := send(network.Config{Latency: spread, InOrder: true}, func(n *links.Network, from, _ []*sim.Env) {
		from[0].After(time.Second, n.Add(&links.Rule{Nth: 17, Action: links.Hold}))
	})
	require.Len(t, a.numbers, sent)
	require.True(t, slices.IsSorted(a.numbers))
	require.Less(t, a.times[15], time.Second)
	require.Greater(t, a.times[16], time.Second)
}
