package bench

import (
	"testing"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"go.etcd.io/raft/v3/rafttest"

	"github.com/quorumsim/quorumsim/sim"
)

// A slice of either load is a fresh cluster of five that runs for about as long as a campaign's longer runs.
// Neither checks anything.
const messagesPerCluster = 2000

var command = []byte("put key value")

func firstSnapshot() *pb.Snapshot {
	return &pb.Snapshot{Metadata: &pb.SnapshotMetadata{
		Index: new(uint64(2)), Term: new(uint64(1)), ConfState: &pb.ConfState{Voters: []uint64{1, 2, 3, 4, 5}},
	}}
}

func config() raft.Config {
	return raft.Config{ElectionTick: 10, HeartbeatTick: 1, MaxSizePerMsg: 4096, MaxInflightMsgs: 256, Applied: 2}
}

func silence() *rafttest.RedirectLogger {
	const none = 5
	return &rafttest.RedirectLogger{Lvl: none}
}

func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}

// interactionEnv drives etcd's own test harness at random, with its output turned off.
func interactionEnv(b *testing.B) load {
	return func(nth uint64) (delivered int) {
		rand, env := sim.NewRand(nth), rafttest.NewInteractionEnv(nil)
		must(b, env.LogLevel("none"))
		must(b, env.AddNodes(nodes, config(), firstSnapshot()))
		for delivered < messagesPerCluster {
			i := rand.IntN(nodes)
			switch recipient, roll := (rafttest.Recipient{ID: uint64(i + 1)}), rand.IntN(100); {
			case roll < 20:
				must(b, env.Tick(i, 1))
			case roll < 22:
				_ = env.Propose(i, command) // It is dropped while there is no leader.
			case roll < 23:
				recipient.Drop = true
				env.DeliverMsgs(-1, recipient)
			default:
				delivered += env.DeliverMsgs(-1, recipient)
			}
			for env.Nodes[i].HasReady() {
				must(b, env.ProcessReady(i))
			}
		}
		return delivered
	}
}

type rawNode struct {
	*raft.RawNode
	storage *raft.MemoryStorage
}

func newRawNode(b *testing.B, id uint64) rawNode {
	storage, c := raft.NewMemoryStorage(), config()
	must(b, storage.ApplySnapshot(firstSnapshot()))
	c.ID, c.Storage, c.Logger = id, storage, silence()
	raw, err := raft.NewRawNode(&c)
	must(b, err)
	return rawNode{raw, storage}
}

func (n rawNode) drain(b *testing.B, queue []*pb.Message) []*pb.Message {
	for n.HasReady() {
		rd := n.Ready()
		must(b, n.storage.Append(rd.Entries))
		if rd.HardState != nil {
			must(b, n.storage.SetHardState(rd.HardState))
		}
		queue = append(queue, rd.Messages...)
		n.Advance(rd)
	}
	return queue
}

// rawNodes is the library with next to nothing around it: rounds of a tick and a proposal, over a perfect queue.
func rawNodes(b *testing.B) load {
	var queue []*pb.Message
	return func(uint64) (delivered int) {
		var cluster [nodes]rawNode
		for i := range cluster {
			cluster[i] = newRawNode(b, uint64(i+1))
		}
		must(b, cluster[0].Campaign())
		for ; delivered < messagesPerCluster; delivered += len(queue) {
			queue = queue[:0]
			_ = cluster[0].Propose(command) // It is dropped while there is no leader.
			for _, n := range cluster {
				n.Tick()
				queue = n.drain(b, queue)
			}
			for next := 0; next < len(queue); next++ {
				to := cluster[queue[next].GetTo()-1]
				must(b, to.Step(queue[next]))
				queue = to.drain(b, queue)
			}
		}
		return delivered
	}
}
