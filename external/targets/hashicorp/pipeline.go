package hashicorp

import (
	"sync"
	"time"

	"github.com/hashicorp/raft"

	"github.com/quorumsim/quorumsim/sim/bubble"
)

// A pipeline is one connection with several appends in flight. The follower takes them
// in order and the leader gets their responses in order. A lost one breaks the connection:
// it and all after it time out.
type pipeline struct {
	transport *transport
	to        raft.ServerID
	id        uint64
	sent      int
	window    chan struct{} // holds a token for each append in flight
	last      *appendFuture
	done      chan raft.AppendFuture
	closed    chan struct{}
}

func (t *transport) AppendEntriesPipeline(to raft.ServerID, _ raft.ServerAddress) (raft.AppendPipeline, error) {
	if t.node.pipeline < 2 {
		return nil, raft.ErrPipelineReplicationNotSupported
	}
	t.node.env.Mark(markPipeline, uint64(nodeID(to)))
	return &pipeline{
		transport: t,
		to:        to,
		id:        t.node.env.Rand().Uint64() | 1, // Zero means no pipeline.
		window:    make(chan struct{}, t.node.pipeline),
		done:      make(chan raft.AppendFuture),
		closed:    make(chan struct{}),
	}, nil
}

func (p *pipeline) AppendEntries(r *raft.AppendEntriesRequest, into *raft.AppendEntriesResponse) (raft.AppendFuture, error) {
	select {
	case p.window <- struct{}{}:
	case <-time.After(p.transport.node.rpcTimeout):
		return nil, bubble.ErrTimeout
	}
	previous := p.last
	c := &call{command: new(*r), stream: p.id, position: p.sent}
	f := &appendFuture{start: time.Now(), request: r, response: into, consumed: make(chan struct{})}
	p.last = f
	p.sent++
	go func() {
		defer close(f.consumed)
		f.err = exchange(p.transport, p.to, c, into)
		if previous != nil {
			<-previous.consumed
		}
		f.answered = true
		select {
		case p.done <- f:
			<-p.window
		case <-p.closed:
		}
	}()
	return f, nil
}

func (p *pipeline) Consumer() <-chan raft.AppendFuture { return p.done }

func (p *pipeline) Close() error {
	close(p.closed)
	return nil
}

type appendFuture struct {
	start    time.Time
	request  *raft.AppendEntriesRequest
	response *raft.AppendEntriesResponse
	err      error
	answered bool
	consumed chan struct{}
}

func (f *appendFuture) Start() time.Time                      { return f.start }
func (f *appendFuture) Request() *raft.AppendEntriesRequest   { return f.request }
func (f *appendFuture) Response() *raft.AppendEntriesResponse { return f.response }

func (f *appendFuture) Error() error {
	if !f.answered {
		<-f.consumed
	}
	return f.err
}

// A stream is the follower's end of a pipeline.
type stream struct {
	mu    sync.Mutex // held while a call is being served
	moved sync.Cond
	next  int
}

func (t *transport) stream(id uint64) *stream {
	s := t.streams[id]
	if s == nil {
		s = new(stream)
		s.moved.L = &s.mu
		t.streams[id] = s
	}
	return s
}

// await waits for a position's turn, which advance ends. It reports false for a duplicate.
func (s *stream) await(position int) bool {
	s.mu.Lock()
	for s.next < position {
		s.moved.Wait()
	}
	if s.next > position {
		s.mu.Unlock()
		return false
	}
	return true
}

func (s *stream) advance() {
	s.next++
	s.moved.Broadcast()
	s.mu.Unlock()
}
