package main

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/quorumsim/quorumsim/protocols/raft"
)

// A node hosts a raft.Node: it gives it a clock, and lets one goroutine in at a time.
type node struct {
	settings
	ctx    context.Context // ends when the program should
	fail   context.CancelCauseFunc
	client *http.Client
	start  time.Time
	timer  *time.Timer // runs to the library's deadline

	mu            sync.Mutex
	raft          *raft.Node
	roster        *roster
	agreed        bool  // the library's answer to the request being handled
	lastHeartbeat int64 // in UTC milliseconds; zero before the first
}

func newNode(ctx context.Context, fail context.CancelCauseFunc, s settings) (*node, error) {
	names, voters := newRoster(s.self, s.peers)
	n := &node{settings: s, ctx: ctx, fail: fail, client: newClient(s.requestTimeout), start: time.Now(), roster: names}
	var err error
	n.raft, err = raft.New(0, raft.Options{
		ID:           selfID,
		Host:         n,
		Storage:      &ballotFile{dir: s.data, roster: names, voters: voters},
		StateMachine: noService{},
		Rand:         rand.NewPCG(rand.Uint64(), rand.Uint64()),
		ElectionMin:  s.electionTimeout,
		ElectionMax:  s.electionTimeout * 3 / 2,
		Heartbeat:    s.heartbeat,
	})
	if err != nil {
		return nil, err
	}
	n.timer = time.NewTimer(n.raft.Deadline())
	return n, nil
}

// keepTime wakes the library at each deadline, until the program should end.
func (n *node) keepTime() {
	for {
		select {
		case <-n.ctx.Done():
			return
		case <-n.timer.C:
			n.mu.Lock()
			n.settle(n.raft.Tick(time.Since(n.start)))
			n.mu.Unlock()
		}
	}
}

// step passes a message to the library, and reports whether it still runs. The caller holds the lock.
func (n *node) step(m raft.Message) bool {
	m.To = selfID
	err := n.raft.Step(time.Since(n.start), &m)
	n.settle(err)
	return err == nil
}

func (n *node) settle(err error) {
	if err != nil {
		n.fail(err)
	}
	n.timer.Reset(n.raft.Deadline() - time.Since(n.start))
}

// Send turns a request into a call to the peer, and keeps an answer for the handler that waits for it.
func (n *node) Send(m *raft.Message) {
	switch m.Kind {
	case raft.RequestVote, raft.AppendEntries:
		go n.call(n.roster[m.To], *m)
	default:
		n.agreed = m.Kind != raft.StaleTerm && !m.Reject
	}
}

// Reply is never called, since nobody submits requests.
func (*node) Reply(raft.Reply) {}

// Event logs the course of elections.
func (n *node) Event(e raft.Event) {
	switch e.Kind {
	case raft.Voted:
		slog.Info("voted", "term", e.Term, "for", n.roster[e.Peer])
	case raft.Elected:
		slog.Info("leading", "term", e.Term)
	case raft.Followed:
		slog.Info("following", "term", e.Term)
	default:
	}
}

// noService is the state machine of a cluster that only elects.
type noService struct{}

func (noService) Apply([]byte) []byte  { return nil }
func (noService) Query([]byte) []byte  { return nil }
func (noService) Snapshot() []byte     { return nil }
func (noService) Restore([]byte) error { return nil }
