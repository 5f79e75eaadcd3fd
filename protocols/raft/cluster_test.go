package raft

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	electionMin = 150 * time.Millisecond
	electionMax = 300 * time.Millisecond
)

// A cluster is a set of servers whose messages and timers move only when a test says so.
type cluster struct {
	t       *testing.T
	now     time.Duration
	options Options
	servers []*server // by ID
	queue   []Message
	cut     Set                 // servers that neither send nor receive
	drop    func(*Message) bool // further losses
	seq     uint64
}

// A server is a node with its host, its disk and a state machine that concatenates commands.
type server struct {
	*Node
	cluster *cluster
	state   string
	replies []string
	events  []EventKind

	durable MemoryStorage
	writes  []func()
	syncErr error
	seed    uint64
}

func (s *server) Send(m *Message) { s.cluster.queue = append(s.cluster.queue, *m) }
func (s *server) Reply(r Reply)   { s.replies = append(s.replies, string(r.Result)) }
func (s *server) Event(e Event)   { s.events = append(s.events, e.Kind) }

func (s *server) Apply(command []byte) []byte { s.state += string(command); return s.Snapshot() }
func (s *server) Query([]byte) []byte         { return s.Snapshot() }
func (s *server) Snapshot() []byte            { return []byte(s.state) }

func (s *server) Restore(data []byte) error {
	if strings.Contains(string(data), "!") {
		return errors.New("unreadable")
	}
	s.state = string(data)
	return nil
}

func (s *server) Load() (State, error) { return s.durable.Load() }

func (s *server) SaveVote(term uint64, vote ID) {
	s.writes = append(s.writes, func() { s.durable.SaveVote(term, vote) })
}

func (s *server) SaveEntries(first uint64, entries []Entry) {
	s.writes = append(s.writes, func() { s.durable.SaveEntries(first, entries) })
}

func (s *server) SaveSnapshot(snapshot *Snapshot, rest []Entry) {
	s.writes = append(s.writes, func() { s.durable.SaveSnapshot(snapshot, rest) })
}

func (s *server) Sync() error {
	if s.syncErr != nil {
		return s.syncErr
	}
	for _, write := range s.writes {
		write()
	}
	s.writes = nil
	return nil
}

func (s *server) terms() []uint64 {
	var terms []uint64
	for _, e := range s.Status().Entries {
		terms = append(terms, e.Term)
	}
	return terms
}

// newCluster starts size servers, all voters unless the options say otherwise.
func newCluster(t *testing.T, size ID, options Options) *cluster {
	if options.Initial.Voters == 0 {
		options.Initial.Voters = 1<<(size+1) - 2
	}
	return startServers(t, size, options)
}

func startServers(t *testing.T, size ID, options Options) *cluster {
	c := &cluster{t: t, options: options, servers: make([]*server, size+1)}
	for id := ID(1); id <= size; id++ {
		c.servers[id] = &server{cluster: c}
		c.restart(id)
	}
	return c
}

// ledCluster returns a cluster in which server 1 leads term 1.
func ledCluster(t *testing.T, size ID, options Options) (*cluster, *server) {
	c := newCluster(t, size, options)
	c.elect(1)
	return c, c.servers[1]
}

// restart crashes a server, which loses its unsynced writes, and starts it again.
func (c *cluster) restart(id ID) {
	s := c.servers[id]
	*s = server{cluster: c, durable: s.durable, seed: s.seed}
	o := c.options
	o.ID, o.Host, o.Storage, o.StateMachine, o.Rand = id, s, s, s, rand.NewPCG(1+s.seed, uint64(id))
	var err error
	s.Node, err = New(c.now, o)
	require.NoError(c.t, err)
}

// replace starts a new server, with empty storage, under an ID.
func (c *cluster) replace(id ID) {
	s := c.servers[id]
	s.durable = MemoryStorage{}
	s.seed++
	c.restart(id)
}

// seed restarts a server in a term, with a log of the given terms.
func (c *cluster) seed(id ID, term uint64, terms ...uint64) {
	disk := &c.servers[id].durable
	disk.SaveVote(term, None)
	for i, t := range terms {
		disk.SaveEntries(uint64(i+1), []Entry{{Term: t}})
	}
	c.restart(id)
}

// settle delivers messages until none is left. Each goes through the wire encoding.
func (c *cluster) settle() {
	for steps := 0; len(c.queue) > 0; steps++ {
		require.Less(c.t, steps, 10_000, "messages never stop")
		m := c.queue[0]
		c.queue = c.queue[1:]
		if !c.cut.Has(m.From) && !c.cut.Has(m.To) && (c.drop == nil || !c.drop(&m)) {
			c.deliver(m)
		}
	}
}

func (c *cluster) deliver(m Message) {
	data, err := m.MarshalBinary()
	require.NoError(c.t, err)
	var decoded Message
	require.NoError(c.t, decoded.UnmarshalBinary(data))
	require.NoError(c.t, c.servers[m.To].Step(c.now, &decoded))
}

// take empties the queue and returns what it held.
func (c *cluster) take() []Message {
	queue := c.queue
	c.queue = nil
	return queue
}

// ask delivers one message and returns the only answer.
func (c *cluster) ask(m Message) Message {
	c.deliver(m)
	require.Len(c.t, c.queue, 1)
	return c.take()[0]
}

// tick lets time pass, and wakes one server only.
func (c *cluster) tick(id ID, after time.Duration) {
	c.now += after
	require.NoError(c.t, c.servers[id].Tick(c.now))
	c.settle()
}

func (c *cluster) timeOut(id ID)   { c.tick(id, electionMax) }
func (c *cluster) heartbeat(id ID) { c.tick(id, electionMin/3) }

func (c *cluster) elect(id ID) {
	c.t.Helper()
	c.timeOut(id)
	require.Equal(c.t, Leader, c.servers[id].role)
}

func (c *cluster) submit(id ID, r Request) { require.NoError(c.t, c.servers[id].Submit(c.now, r)) }

// enqueue submits each letter as a write, and delivers nothing.
func (c *cluster) enqueue(id ID, letters string) {
	for letter := range slices.Chunk([]byte(letters), 1) {
		c.seq++
		c.submit(id, Request{Client: c.seq, Seq: 1, Command: letter})
	}
}

func (c *cluster) write(id ID, letters string) {
	c.enqueue(id, letters)
	c.settle()
}

// read returns the replies that a read gets without any time passing.
func (c *cluster) read(id ID) []string {
	c.servers[id].replies = nil
	c.seq++
	c.submit(id, Request{Seq: c.seq, ReadOnly: true})
	c.settle()
	return c.servers[id].replies
}
