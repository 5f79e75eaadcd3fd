package hashicorp

import (
	"bytes"
	"io"

	"github.com/hashicorp/raft"

	"github.com/quorumsim/quorumsim/sim"
)

// A transport stands for the library's NetworkTransport, with a connection for each call.
// Its InmemTransport is no model, since that ignores the heartbeat handler.
type transport struct {
	node      *node
	consumer  chan raft.RPC
	heartbeat func(raft.RPC)
	streams   map[uint64]*stream // the receiving ends of pipelines
}

// A call is a request on the network. The library's request is a copy, since it reuses its own.
type call struct {
	command  any
	snapshot []byte
	// A pipelined call has a stream, and a position in it.
	stream   uint64
	position int
}

// An answer is the library's response to a call.
type answer struct {
	raft.RPCResponse
	to *call
}

func newTransport(n *node) *transport {
	return &transport{node: n, consumer: make(chan raft.RPC), streams: map[uint64]*stream{}}
}

func (t *transport) Consumer() <-chan raft.RPC                               { return t.consumer }
func (t *transport) LocalAddr() raft.ServerAddress                           { return address(t.node.env.ID()) }
func (t *transport) EncodePeer(_ raft.ServerID, a raft.ServerAddress) []byte { return []byte(a) }
func (t *transport) DecodePeer(a []byte) raft.ServerAddress                  { return raft.ServerAddress(a) }
func (t *transport) SetHeartbeatHandler(handler func(raft.RPC))              { t.heartbeat = handler }

// exchange makes a call, and stores its response.
func exchange[R any](t *transport, to raft.ServerID, c *call, into *R) error {
	reply, err := t.node.Call(nodeID(to), c, t.node.rpcTimeout)
	if err != nil {
		return err
	}
	a := reply.(*answer)
	if response, ok := a.Response.(*R); ok {
		*into = *response
	}
	return a.Error
}

func (t *transport) AppendEntries(
	to raft.ServerID, _ raft.ServerAddress, r *raft.AppendEntriesRequest, into *raft.AppendEntriesResponse,
) error {
	return exchange(t, to, &call{command: new(*r)}, into)
}

func (t *transport) RequestVote(to raft.ServerID, _ raft.ServerAddress, r *raft.RequestVoteRequest, into *raft.RequestVoteResponse) error {
	return exchange(t, to, &call{command: new(*r)}, into)
}

func (t *transport) RequestPreVote(
	to raft.ServerID, _ raft.ServerAddress, r *raft.RequestPreVoteRequest, into *raft.RequestPreVoteResponse,
) error {
	return exchange(t, to, &call{command: new(*r)}, into)
}

func (t *transport) TimeoutNow(to raft.ServerID, _ raft.ServerAddress, r *raft.TimeoutNowRequest, into *raft.TimeoutNowResponse) error {
	return exchange(t, to, &call{command: new(*r)}, into)
}

func (t *transport) InstallSnapshot(
	to raft.ServerID, _ raft.ServerAddress, r *raft.InstallSnapshotRequest, into *raft.InstallSnapshotResponse, source io.Reader,
) error {
	data, err := io.ReadAll(source)
	if err != nil {
		return err
	}
	return exchange(t, to, &call{command: new(*r), snapshot: data}, into)
}

// serve hands a call to the library and waits for its response.
func (t *transport) serve(from sim.ID, message any) any {
	c, ok := message.(*call)
	if !ok {
		return nil
	}
	if c.stream != 0 {
		s := t.stream(c.stream)
		isNew := s.await(c.position)
		if !isNew {
			return nil
		}
		defer s.advance()
	}
	response := make(chan raft.RPCResponse, 1)
	rpc := raft.RPC{Command: c.command, RespChan: response}
	if install, ok := c.command.(*raft.InstallSnapshotRequest); ok {
		t.node.env.Mark(markInstall, install.LastLogIndex, uint64(from))
		rpc.Reader = bytes.NewReader(c.snapshot)
	}
	if t.node.fastPath && c.isHeartbeat() {
		if term := c.command.(*raft.AppendEntriesRequest).Term; term > t.node.library.CurrentTerm() {
			t.node.env.Mark(markFastTerm, term, uint64(from))
		}
		t.heartbeat(rpc)
	} else {
		t.consumer <- rpc
	}
	return &answer{RPCResponse: <-response, to: c}
}

// isHeartbeat is the test by which NetworkTransport chooses the fast path.
func (c *call) isHeartbeat() bool {
	r, ok := c.command.(*raft.AppendEntriesRequest)
	return ok && r.PrevLogEntry == 0 && r.PrevLogTerm == 0 && len(r.Entries) == 0 && r.LeaderCommitIndex == 0
}
