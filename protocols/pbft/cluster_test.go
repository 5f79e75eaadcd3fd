package pbft_test

import (
	"crypto/ed25519"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/protocols/pbft"
)

// journal is a service whose state, and the result of every command, is the list of commands applied.
type journal struct{ text string }

func (j *journal) Apply(command []byte) []byte {
	if string(command) != "?" {
		j.text += string(command) + ";"
	}
	return []byte(j.text)
}
func (j *journal) Query([]byte) []byte { return []byte(j.text) }
func (j *journal) Snapshot() []byte    { return []byte(j.text) }
func (j *journal) Restore(snapshot []byte) error {
	j.text = string(snapshot)
	return nil
}

// disk is a Storage that loses unsynced calls in a crash.
type disk struct {
	pbft.MemoryStorage
	synced  []*pbft.Message
	failure error
}

func (d *disk) Sync() (err error) {
	if d.failure != nil {
		return d.failure
	}
	d.synced, err = d.Load()
	return err
}

const clientID = pbft.FirstClient

// keyring holds an Ed25519 key for each of four replicas and the client.
var keyring = func() map[pbft.ID]pbft.Authenticator {
	private, public := map[pbft.ID]ed25519.PrivateKey{}, map[pbft.ID]ed25519.PublicKey{}
	for _, id := range []pbft.ID{0, 1, 2, 3, clientID} {
		private[id] = ed25519.NewKeyFromSeed(slices.Repeat([]byte{byte(id)}, ed25519.SeedSize))
		public[id] = private[id].Public().(ed25519.PublicKey)
	}
	ring := map[pbft.ID]pbft.Authenticator{}
	for id, key := range private {
		auth, err := pbft.NewEd25519(key, public)
		if err != nil {
			panic(err)
		}
		ring[id] = auth
	}
	return ring
}()

// trusting accepts every signature, for tests that run long and forge nothing.
type trusting struct{}

func (trusting) Sign(*pbft.Header) []byte         { return nil }
func (trusting) Verify(*pbft.Header, []byte) bool { return true }

type packet struct {
	from, to pbft.ID
	*pbft.Message
}

// cluster is some replicas and one client, joined by a queue of packets.
type cluster struct {
	t        require.TestingT
	cfg      pbft.Config
	key      func(pbft.ID) pbft.Authenticator
	now      time.Duration
	replicas []*pbft.Replica
	journals []*journal
	disks    []*disk
	events   [][]pbft.Event
	client   *pbft.Client
	results  map[pbft.Ticket]string
	queue    []packet
	sent     []packet
	drop     func(packet) bool
}

type port struct {
	*cluster
	id pbft.ID
}

func (p port) Send(to pbft.ID, m *pbft.Message) { p.queue = append(p.queue, packet{p.id, to, m}) }
func (p port) Event(e pbft.Event)               { p.events[p.id] = append(p.events[p.id], e) }

func smallConfig(n int) pbft.Config {
	cfg := pbft.DefaultConfig(n)
	cfg.CheckpointInterval, cfg.Window, cfg.ClientWindow = 4, 8, 4
	cfg.StatusInterval, cfg.MaxViewTimeout = 400*time.Millisecond, 8*time.Second
	return cfg
}

// newCluster runs on real SHA-256 and Ed25519.
func newCluster(t *testing.T, cfg pbft.Config) *cluster {
	return newClusterWith(t, cfg, func(id pbft.ID) pbft.Authenticator { return keyring[id] })
}

func newTrustingCluster(t require.TestingT, cfg pbft.Config) *cluster {
	return newClusterWith(t, cfg, func(pbft.ID) pbft.Authenticator { return trusting{} })
}

func newClusterWith(t require.TestingT, cfg pbft.Config, key func(pbft.ID) pbft.Authenticator) *cluster {
	n := cfg.Replicas
	c := &cluster{
		t: t, cfg: cfg, key: key, results: map[pbft.Ticket]string{},
		replicas: make([]*pbft.Replica, n), journals: make([]*journal, n), events: make([][]pbft.Event, clientID+1),
	}
	for id := range pbft.ID(n) {
		c.disks = append(c.disks, &disk{})
		c.restart(id)
	}
	var err error
	c.client, err = pbft.NewClient(cfg, c.member(clientID), 0)
	require.NoError(t, err)
	return c
}

func (c *cluster) member(id pbft.ID) pbft.Member {
	return pbft.Member{ID: id, Host: port{c, id}, Hasher: pbft.SHA256{}, Authenticator: c.key(id)}
}

// restart crashes a replica and starts it on what it had synced.
func (c *cluster) restart(id pbft.ID) {
	require.NoError(c.t, c.disks[id].Rewrite(c.disks[id].synced))
	c.journals[id] = &journal{}
	var err error
	c.replicas[id], err = pbft.NewReplica(c.cfg, c.member(id), c.journals[id], c.disks[id], c.now)
	require.NoError(c.t, err)
}

func (c *cluster) submit(command string) pbft.Ticket {
	ticket, err := c.client.Submit(c.now, []byte(command))
	require.NoError(c.t, err)
	return ticket
}

// deliver hands over a packet through the wire encoding.
func (c *cluster) deliver(p packet) {
	m, err := pbft.Decode(p.Encode(nil))
	require.NoError(c.t, err)
	if p.to != clientID {
		require.NoError(c.t, c.replicas[p.to].Step(c.now, m))
	} else if result, ok := c.client.Step(c.now, m); ok {
		c.results[result.Ticket] = string(result.Value)
	}
}

func (c *cluster) drain() {
	for len(c.queue) > 0 {
		p := c.queue[0]
		c.queue, c.sent = c.queue[1:], append(c.sent, p)
		if c.drop == nil || !c.drop(p) {
			c.deliver(p)
		}
	}
}

// tick moves the clock to the next deadline.
func (c *cluster) tick() {
	next := c.client.Deadline()
	for _, r := range c.replicas {
		next = min(next, r.Deadline())
	}
	c.now = next
	c.client.Tick(c.now)
	for _, r := range c.replicas {
		require.NoError(c.t, r.Tick(c.now))
	}
}

func (c *cluster) runUntil(done func() bool) {
	limit := c.now + c.cfg.RecoveryTime(c.cfg.ClientWindow)
	for c.drain(); !done(); c.drain() {
		c.tick()
		require.LessOrEqual(c.t, c.now, limit, "no progress")
	}
}

func (c *cluster) runFor(d time.Duration) {
	end := c.now + d
	c.runUntil(func() bool { return c.now >= end })
}

func (c *cluster) await(ticket pbft.Ticket) string {
	c.runUntil(func() bool { _, ok := c.results[ticket]; return ok })
	return c.results[ticket]
}

// do runs commands one after another and returns the last result.
func (c *cluster) do(commands string) (result string) {
	for command := range strings.FieldsSeq(commands) {
		result = c.await(c.submit(command))
	}
	return result
}

func (c *cluster) count(id pbft.ID, kind pbft.EventKind) int {
	return len(slices.DeleteFunc(slices.Clone(c.events[id]), func(e pbft.Event) bool { return e.Kind != kind }))
}

// find returns the first message of a type that a member sent.
func (c *cluster) find(from pbft.ID, t pbft.Type) *pbft.Message {
	i := slices.IndexFunc(c.sent, func(p packet) bool { return p.from == from && p.Type == t })
	require.GreaterOrEqual(c.t, i, 0, "%d sent no %v", from, t)
	return c.sent[i].Message
}

// resign returns a changed copy of m that its sender could have made.
func (c *cluster) resign(m *pbft.Message, change func(*pbft.Message)) *pbft.Message {
	lie := *m
	lie.Attached = slices.Clone(m.Attached)
	change(&lie)
	if len(m.Attached)+len(m.Payload) > 0 {
		lie.Digest = pbft.ContentDigest(pbft.SHA256{}, &lie)
	}
	lie.Signature = c.key(lie.From).Sign(&lie.Header)
	return &lie
}

// requireRejected delivers m and requires that the replica rejects it and says nothing.
func (c *cluster) requireRejected(to pbft.ID, m *pbft.Message) {
	before := len(c.events[to])
	require.NoError(c.t, c.replicas[to].Step(c.now, m))
	require.Len(c.t, c.events[to], before+1)
	require.Equal(c.t, pbft.Rejected, c.events[to][before].Kind)
	require.Empty(c.t, c.queue)
}

func isolate(ids ...pbft.ID) func(packet) bool {
	return func(p packet) bool { return slices.Contains(ids, p.from) || slices.Contains(ids, p.to) }
}
