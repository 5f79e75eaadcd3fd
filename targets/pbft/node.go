package pbft

import (
	"strconv"

	"github.com/quorumsim/quorumsim/protocols/pbft"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// port is the network as a replica or client sees it.
type port struct{ env *sim.Env }

func (p port) Send(to pbft.ID, m *pbft.Message) { p.env.Send(address(to), m) }

func (k *cluster) member(env *sim.Env, host pbft.Host) pbft.Member {
	id := identity(env.ID())
	return pbft.Member{ID: id, Host: host, Hasher: k.keys, Authenticator: k.keys.of(id)}
}

// node hosts a replica: it is its [pbft.Host] and its [pbft.Storage].
type node struct {
	port
	cluster *cluster
	log     *sim.Log[*pbft.Message]
	machine workload.Machine
	replica *pbft.Replica // nil if it failed to start

	repeated bool // it has retransmitted since it started
}

func (k *cluster) startNode(env *sim.Env) *node {
	n := &node{port: port{env}, cluster: k, log: sim.OpenLog[*pbft.Message](env, "records"), machine: k.service.New()}
	var err error
	n.replica, err = pbft.NewReplica(k.config, k.member(env, n), n.machine, n, env.Now())
	n.finish(err)
	return n
}

func (n *node) Receive(_ sim.ID, message any) {
	n.finish(n.replica.Step(n.env.Now(), message.(*pbft.Message)))
}

func (n *node) Timer(int) { n.finish(n.replica.Tick(n.env.Now())) }

func (n *node) finish(err error) {
	if err != nil {
		n.env.Halt(err)
		return
	}
	n.env.SetTimerAt(0, n.replica.Deadline())
}

func (n *node) Load() ([]*pbft.Message, error) { return n.log.Records(), nil }

func (n *node) Append(record *pbft.Message) error {
	n.log.Append(record)
	return nil
}

func (n *node) Rewrite(records []*pbft.Message) error {
	n.log.Replace(records...)
	return nil
}

func (n *node) Sync() error {
	if !n.cluster.fsync {
		return nil
	}
	return n.env.Sync()
}

func (n *node) Event(e pbft.Event) {
	view, seq := uint64(e.View), uint64(e.Seq)
	switch e.Kind {
	case pbft.EnteredView:
		n.env.Entered(view)
	case pbft.Leads:
		n.env.Leads(view)
	case pbft.StopsLeading:
		n.env.StopsLeading(view)
	case pbft.Committed:
		n.env.Committed(seq, short(&e.Message.Digest))
	case pbft.Executed:
		n.env.Applied(seq, address(e.Message.From), uint64(e.Message.Timestamp))
	case pbft.Restored:
		n.env.Restored(seq)
		n.env.State(seq, n.machine.Digest())
	case pbft.Delivered:
		n.env.State(seq, n.machine.Digest())
	case pbft.Retransmitted:
		// Only the first is marked, since there are so many that they would fill a story.
		if !n.repeated {
			n.repeated = true
			mark(n.env, &e)
		}
	default:
		mark(n.env, &e)
	}
}

// Describe implements [sim.Describer].
func (n *node) Describe() []sim.Field {
	if n.replica == nil {
		return nil
	}
	s := n.replica.Status()
	role := "backup"
	if s.Changing {
		role = "changing view"
	} else if address(s.Primary) == n.env.ID() {
		role = "primary"
	}
	return []sim.Field{
		{Name: "role", Value: role},
		{Name: "view", Value: strconv.FormatUint(uint64(s.View), 10)},
		{Name: "executed", Value: strconv.FormatUint(uint64(s.Executed), 10)},
		{Name: "stable", Value: strconv.FormatUint(uint64(s.Stable), 10)},
		{Name: "waiting", Value: strconv.Itoa(s.Waiting)},
	}
}
