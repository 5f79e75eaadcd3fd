package etcd

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A follower in a healthy cluster is made to do what a broken library would.
func TestInvariantsReject(t *testing.T) {
	answer := func(n *node, kind pb.MessageType, index uint64) {
		n.send(&pb.Message{Type: &kind, To: new(uint64(sim.MaxNodes)), Term: &n.hard.term, Index: &index})
	}
	for want, misbehave := range map[string]func(*node){
		"goes back from term":   func(n *node) { n.auditHardState(hardState{term: 2}, hardState{term: 1}) },
		"changes its vote":      func(n *node) { n.auditHardState(hardState{term: 2, vote: 1}, hardState{term: 2}) },
		"goes back from commit": func(n *node) { n.auditHardState(hardState{commit: 2}, hardState{commit: 1}) },
		"is not on its disk":    func(n *node) { answer(n, pb.MsgVoteResp, 0) },
		"its log on disk ends":  func(n *node) { answer(n, pb.MsgAppResp, n.storage.last()+1) },
		"votes of a quorum":     func(n *node) { n.auditElection(n.hard.term) },
		"no quorum has stored": func(n *node) {
			n.audit.counted, n.audit.countedIn = entryID{n.storage.last() + 100, n.hard.term}, n.machine.members
		},
		"without the committed entry": func(n *node) {
			n.write(&record{entries: []*pb.Entry{{Index: new(uint64(1)), Term: new(n.hard.term + 1)}}})
		},
	} {
		t.Run(want, func(t *testing.T) {
			s := scenario.New(Target)
			s.Workload.List = []workload.Op{}
			x, err := scenario.Drive(Target, s, scenario.Probes{})
			require.NoError(t, err)
			require.True(t, x.Advance(time.Second))
			env := inspect.Kernel(x).Envs()[0]
			if env.Node().(*node).leadsTerm != 0 {
				env = inspect.Kernel(x).Envs()[1]
			}
			env.Call(func() { misbehave(env.Node().(*node)) })
			x.Advance(time.Second + time.Millisecond)
			violation := x.Abandon().Violation
			require.NotNil(t, violation)
			require.Contains(t, violation.Message, want)
		})
	}
}
