package raft_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"time"

	"github.com/quorumsim/quorumsim/protocols/raft"
)

// tally is the replicated service: it counts the bytes of all commands.
type tally struct{ bytes int }

func (t *tally) Apply(command []byte) []byte { t.bytes += len(command); return t.Snapshot() }
func (t *tally) Query([]byte) []byte         { return t.Snapshot() }
func (t *tally) Snapshot() []byte            { return strconv.AppendInt(nil, int64(t.bytes), 10) }

func (t *tally) Restore(snapshot []byte) (err error) {
	t.bytes, err = strconv.Atoi(string(snapshot))
	return err
}

// loopback hosts every server in one process, on a clock and a network of its own.
type loopback struct {
	now     time.Duration
	nodes   []*raft.Node
	mail    []raft.Message
	replies []raft.Reply
}

func (l *loopback) Send(m *raft.Message) { l.mail = append(l.mail, *m) }
func (l *loopback) Reply(r raft.Reply)   { l.replies = append(l.replies, r) }
func (l *loopback) Event(raft.Event)     {}

func newLoopback(size raft.ID, options raft.Options) *loopback {
	l := &loopback{}
	var founders raft.Config
	for id := raft.ID(1); id <= size; id++ {
		founders.Voters = founders.Voters.With(id)
		options.ID, options.Host, options.Rand = id, l, rand.NewPCG(1, uint64(id))
		options.Storage, options.StateMachine = &raft.MemoryStorage{}, &tally{}
		node, err := raft.New(l.now, options)
		must(err)
		l.nodes = append(l.nodes, node)
	}
	// Only a new cluster needs this. A server that restarts, or joins later, is just started.
	must(l.nodes[0].Bootstrap(l.now, founders))
	return l
}

// call submits a request at one server, and runs the cluster until it is answered.
func (l *loopback) call(at raft.ID, r raft.Request) []byte {
	l.replies = l.replies[:0]
	must(l.nodes[at-1].Submit(l.now, r))
	for len(l.replies) == 0 {
		l.now += time.Millisecond
		for _, node := range l.nodes {
			if node.Deadline() <= l.now {
				must(node.Tick(l.now))
			}
		}
		for i := 0; i < len(l.mail); i++ {
			must(l.nodes[l.mail[i].To-1].Step(l.now, &l.mail[i]))
		}
		l.mail = l.mail[:0]
	}
	return l.replies[0].Result
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// Three servers replicate a state machine. Any of them takes requests, and a retried
// request takes effect once.
func Example() {
	cluster := newLoopback(3, raft.Options{PreVote: true, CheckQuorum: true})
	hello := raft.Request{Client: 1, Seq: 1, Command: []byte("hello")}
	fmt.Printf("write: %s\n", cluster.call(1, hello))
	fmt.Printf("retry: %s\n", cluster.call(2, hello))
	fmt.Printf("write: %s\n", cluster.call(2, raft.Request{Client: 1, Seq: 2, Command: []byte("raft")}))
	fmt.Printf("read:  %s\n", cluster.call(3, raft.Request{Client: 1, Seq: 3, ReadOnly: true}))
	// Output:
	// write: 5
	// retry: 5
	// write: 9
	// read:  9
}
