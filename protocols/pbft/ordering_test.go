package pbft_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/protocols/pbft"
)

func TestQuorumsShareAnHonestReplicaAndNeedNoFaultyOne(t *testing.T) {
	for n := pbft.MinReplicas; n <= pbft.MaxReplicas; n++ {
		cfg := pbft.DefaultConfig(n)
		require.NoError(t, cfg.Validate())
		require.Greater(t, 2*cfg.Quorum()-n, cfg.Faults(), "n=%d", n)
		require.LessOrEqual(t, cfg.Quorum(), n-cfg.Faults(), "n=%d", n)
	}
}

func TestBadConfigurationsAreRefused(t *testing.T) {
	for want, change := range map[string]func(*pbft.Config){
		"4 to 64 replicas":     func(c *pbft.Config) { c.Replicas = 3 },
		"checkpoint interval":  func(c *pbft.Config) { c.CheckpointInterval = 0 },
		"the window must":      func(c *pbft.Config) { c.Window = c.CheckpointInterval - 1 },
		"batch size":           func(c *pbft.Config) { c.MaxBatch = 0 },
		"longest command":      func(c *pbft.Config) { c.MaxCommand = 0 },
		"client window":        func(c *pbft.Config) { c.ClientWindow = 0 },
		"longest view timeout": func(c *pbft.Config) { c.MaxViewTimeout = 1 },
		"must be positive":     func(c *pbft.Config) { c.StatusInterval = 0 },
	} {
		cfg := pbft.DefaultConfig(4)
		change(&cfg)
		_, err := pbft.NewReplica(cfg, pbft.Member{}, nil, nil, 0)
		require.ErrorContains(t, err, want)
	}
}

func TestNormalCaseMakesEachVoteOnce(t *testing.T) {
	c := newCluster(t, smallConfig(4))
	require.Equal(t, "a;", c.do("a"))
	counts := map[pbft.Type]int{}
	for _, p := range c.sent {
		counts[p.Type]++
	}
	require.Equal(t, map[pbft.Type]int{pbft.Request: 1, pbft.PrePrepare: 3, pbft.Prepare: 9, pbft.Commit: 12, pbft.Reply: 4}, counts)
}

func TestRequestsWaitForTheWindowAndAreBatched(t *testing.T) {
	cfg := smallConfig(4)
	cfg.CheckpointInterval, cfg.Window = 1, 1
	c := newCluster(t, cfg)
	for _, command := range []string{"a", "b", "c"} {
		c.submit(command)
	}
	last := c.submit("d")
	_, err := c.client.Submit(c.now, []byte("e"))
	require.ErrorIs(t, err, pbft.ErrBusy)
	require.Equal(t, "a;b;c;d;", c.await(last))
	require.Positive(t, c.count(0, pbft.WindowFull))
	require.EqualValues(t, 2, c.replicas[0].Status().Executed)
}

func TestRetriedRequestIsAnsweredFromTheCache(t *testing.T) {
	c := newCluster(t, smallConfig(4))
	c.drop = func(p packet) bool { return p.Type == pbft.Reply && c.now == 0 }
	first, second := c.submit("a"), c.submit("b")
	require.Equal(t, "a;", c.await(first))
	require.Equal(t, "a;b;", c.await(second))
	require.Equal(t, 2, c.count(1, pbft.Executed))
	require.Equal(t, 2, c.count(1, pbft.RepeatedReply))
}

func TestForgeriesAndLiesAreRejected(t *testing.T) {
	c := newCluster(t, smallConfig(4))
	c.drop = isolate(3)
	c.do("a b")
	request, proposal, prepare := c.find(clientID, pbft.Request), c.find(0, pbft.PrePrepare), c.find(1, pbft.Prepare)
	altered := *request
	altered.Payload = []byte("x")
	unbound := *proposal
	unbound.Attached = nil
	impostor := *prepare
	impostor.From = 2
	commit := c.find(1, pbft.Commit)
	for name, m := range map[string]*pbft.Message{
		"nil":                      nil,
		"unknown type":             {},
		"nil attachment":           {Header: proposal.Header, Attached: []*pbft.Message{nil}},
		"altered command":          &altered,
		"batch that is not signed": &unbound,
		"batch with a forgery":     c.resign(proposal, func(m *pbft.Message) { m.Attached[0] = &altered }),
		"proposal from a backup":   c.resign(proposal, func(m *pbft.Message) { m.From = 1 }),
		"vote in another's name":   &impostor,
		"prepare from the primary": c.resign(prepare, func(m *pbft.Message) { m.From = 0 }),
		"vote from a client":       c.resign(prepare, func(m *pbft.Message) { m.From = clientID }),
		"proof with a repeat voter": {
			Header:   pbft.Header{Type: pbft.CommitProof, Seq: 1, Digest: proposal.Digest},
			Attached: []*pbft.Message{proposal, commit, commit, commit},
		},
	} {
		t.Log(name)
		c.requireRejected(3, m)
	}
}

func TestClientOutvotesAWrongReply(t *testing.T) {
	c := newCluster(t, smallConfig(4))
	c.drop = func(p packet) bool {
		if p.Type == pbft.Reply && p.from != 3 && c.now == 0 {
			lie := packet{3, p.to, c.resign(p.Message, func(m *pbft.Message) { m.From, m.Payload = 3, []byte("lie") })}
			c.deliver(lie)
			c.deliver(lie)
		}
		return p.from == 3
	}
	require.Equal(t, "a;", c.do("a"))
}

func TestFastReads(t *testing.T) {
	cfg := smallConfig(4)
	cfg.FastReads = true
	c := newCluster(t, cfg)
	read := func() string {
		ticket, err := c.client.Query(c.now, []byte("?"))
		require.NoError(t, err)
		return c.await(ticket)
	}
	c.drop = isolate(3)
	c.do("a")
	c.restart(1)
	require.Equal(t, "a;", read(), "a restart forgets no write that was answered")
	require.Equal(t, 1, c.count(clientID, pbft.ReadFast))
	require.EqualValues(t, 1, c.replicas[0].Status().Executed)

	c.drop = func(p packet) bool { return p.from == 0 && (p.to == 3 || p.to == clientID) }
	require.Equal(t, "a;", read(), "the starved replica catches up to complete the quorum")
	require.Equal(t, 1, c.count(clientID, pbft.ReadFellBack))
	require.Positive(t, c.count(3, pbft.CaughtUp))
}

func TestStateTransferIsCheckedAndIncludesReplies(t *testing.T) {
	c := newCluster(t, smallConfig(4))
	c.drop = isolate(3)
	want := c.do("a b c d")
	c.drop = func(p packet) bool { return p.to == 3 }
	c.runFor(c.cfg.StatusInterval)
	state := c.find(1, pbft.State)
	corrupt := *state
	corrupt.Payload = append(slices.Clone(state.Payload), 'x')
	c.requireRejected(3, &corrupt)
	c.requireRejected(3, c.resign(&corrupt, func(*pbft.Message) {}))

	c.deliver(packet{1, 3, state})
	require.Equal(t, want, c.journals[3].text)
	c.deliver(packet{clientID, 3, c.find(clientID, pbft.Request)})
	require.Equal(t, "a;", string(c.queue[0].Payload))
}

func TestRestartedBackupKeepsToItsPrePrepare(t *testing.T) {
	c := newCluster(t, smallConfig(4))
	c.drop = func(p packet) bool { return p.Type == pbft.Prepare }
	c.submit("a")
	c.drain()
	c.restart(1)
	c.requireRejected(1, c.resign(c.find(0, pbft.PrePrepare), func(m *pbft.Message) { m.Attached = nil }))
}

func TestFailedSyncStopsTheReplicaBeforeItSpeaks(t *testing.T) {
	c := newCluster(t, smallConfig(4))
	c.submit("a")
	request := c.queue[0].Message
	c.queue, c.disks[0].failure = nil, errors.New("disk full")
	require.ErrorContains(t, c.replicas[0].Step(0, request), "replica 0: sync: disk full")
	require.ErrorIs(t, c.replicas[0].Tick(time.Hour), c.disks[0].failure)
	require.Empty(t, c.queue)
}

func TestCorruptRecordIsRefused(t *testing.T) {
	c := newCluster(t, smallConfig(4))
	c.do("a")
	record := *c.disks[1].synced[0]
	record.Seq++
	require.NoError(t, c.disks[1].Rewrite([]*pbft.Message{&record}))
	_, err := pbft.NewReplica(c.cfg, c.member(1), &journal{}, c.disks[1], 0)
	require.ErrorContains(t, err, "record 1 is corrupt")
}

func TestLossReorderingAndRestartsKeepOneHistory(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		cfg := smallConfig(4 + random.IntN(4))
		cfg.CheckpointInterval, cfg.Window, cfg.FastReads = 2, pbft.Seq(2+random.IntN(4)), seed%2 == 0
		c := newTrustingCluster(t, cfg)
		var tickets []pbft.Ticket
		for range 1500 {
			switch roll := random.IntN(200); {
			case roll == 0:
				c.restart(pbft.ID(random.IntN(cfg.Replicas)))
			case roll < 8:
				if ticket, err := c.client.Submit(c.now, []byte(strconv.Itoa(len(tickets)))); err == nil {
					tickets = append(tickets, ticket)
				}
			case roll < 10 || len(c.queue) == 0:
				c.tick()
			default:
				i := random.IntN(len(c.queue))
				p := c.queue[i]
				if roll >= 20 {
					c.queue = slices.Delete(c.queue, i, i+1)
				}
				if roll < 160 {
					c.deliver(p)
				}
			}
		}
		for _, ticket := range tickets {
			c.await(ticket)
		}
		c.runFor(3 * cfg.StatusInterval)
		history := c.journals[0].text
		require.Equal(t, len(tickets), strings.Count(history, ";"), "seed %d", seed)
		for _, j := range c.journals {
			require.Equal(t, history, j.text, "seed %d", seed)
		}
		for _, result := range c.results {
			require.True(t, strings.HasPrefix(history, result), "seed %d", seed)
		}
	}
}
