package hashicorp

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/sim/bubble"
	"github.com/quorumsim/quorumsim/workload"
)

// A node is one process: the library, and the application around it.
type node struct {
	*bubble.Host
	*settings
	env       *sim.Env
	store     *store
	transport *transport
	machine   *machine
	library   *raft.Raft
	booted    chan struct{} // closed once library is set

	leads   uint64 // the term that it leads, or 0
	barrier uint64 // the latest term in which a barrier of its own was applied
}

func (s *settings) start(env *sim.Env) sim.Node {
	n := &node{settings: s, env: env}
	n.Host = bubble.New(env, n.serve)
	n.Go(n.boot)
	return n
}

func (n *node) boot() {
	n.booted = make(chan struct{})
	config := n.raft
	config.LocalID = serverID(n.env.ID())
	config.Logger = n.logger()
	n.transport = newTransport(n)
	n.store = openStore(n, &config)
	n.machine = &machine{env: n.env, store: n.store, replica: workload.NewReplica(n.env, n.Service.New())}
	library, err := raft.NewRaft(&config, n.machine, n.store, n.store, n.store, n.transport)
	if err != nil {
		n.env.Halt(err)
		return
	}
	n.library = library
	library.RegisterObserver(raft.NewObserver(nil, false, n.observe))
	close(n.booted)
}

// observe is an observer's filter, which the library calls at the very moment of a change.
func (n *node) observe(o *raft.Observation) bool {
	state, changed := o.Data.(raft.RaftState)
	switch {
	case changed && state == raft.Leader:
		n.leads = n.library.CurrentTerm()
		n.env.Leads(n.leads)
	case changed && n.leads != 0:
		n.env.StopsLeading(n.leads)
		n.leads = 0
	}
	return false
}

func (n *node) serve(from sim.ID, message any) any {
	<-n.booted
	request, ok := message.(*workload.Request)
	if !ok {
		return n.transport.serve(from, message)
	}
	handle := n.write
	if request.ReadOnly {
		handle = n.read
	}
	if err := handle(request); err != nil {
		_, leader := n.library.LeaderWithID()
		workload.Redirect(n.env, request.Client, request.Seq, nodeID(leader))
	}
	return nil
}

func (n *node) write(request *workload.Request) error {
	isNew := n.machine.replica.Expect(request)
	if !isNew {
		return nil
	}
	err := n.library.Apply(request.Entry, 0).Error()
	if errors.Is(err, raft.ErrLeadershipTransferInProgress) {
		n.env.Mark(markRefused)
	}
	return err
}

// read follows the library's documentation: a barrier makes the state machine reflect all
// earlier writes, and VerifyLeader prevents stale data after a loss of leadership.
func (n *node) read(request *workload.Request) error {
	term := n.library.CurrentTerm()
	if n.reads == "barrier" || n.reads == "verify" && n.barrier != term {
		if err := n.library.Barrier(0).Error(); err != nil {
			return err
		}
		n.barrier = term
	}
	if n.reads == "verify" {
		if err := n.library.VerifyLeader().Error(); err != nil {
			return err
		}
		if n.library.CurrentTerm() != term {
			return raft.ErrLeadershipLost
		}
	}
	n.env.Mark(markRead, uint64(request.Client), n.machine.applied)
	n.machine.replica.Read(request)
	return nil
}

// Reconfigure implements [faults.Reconfigurer]. The library has no joint configurations,
// so the servers change one after another, until it refuses one.
func (n *node) Reconfigure(c faults.Change) {
	n.Go(func() {
		<-n.booted
		for id := range (c.Add | c.Remove | c.Learners).All() {
			var change raft.IndexFuture
			switch {
			case c.Add.Has(id):
				change = n.library.AddVoter(serverID(id), address(id), 0, 0)
			case c.Remove.Has(id):
				change = n.library.RemoveServer(serverID(id), 0, 0)
			case n.store.voters.Has(id):
				change = n.library.DemoteVoter(serverID(id), 0, 0)
			default:
				change = n.library.AddNonvoter(serverID(id), address(id), 0, 0)
			}
			if change.Error() != nil {
				return
			}
			n.env.Mark(markChanged, change.Index())
		}
	})
}

// transferAttempts is how often an operator tries a transfer that fails.
const transferAttempts = 3

// TransferLeadership implements [faults.Transferrer].
func (n *node) TransferLeadership(to sim.ID) {
	n.Go(func() {
		<-n.booted
		for try := 0; try < transferAttempts && n.leads != 0 && n.store.voters.Has(to); try++ {
			err := n.library.LeadershipTransferToServer(serverID(to), address(to)).Error()
			if err == nil {
				n.env.Mark(markHandover, uint64(to))
				return
			}
			n.env.Mark(markNoHandover, uint64(to))
		}
	})
}

// Describe implements [sim.Describer]. It asks the library only what takes no lock.
func (n *node) Describe() []sim.Field {
	if n.library == nil {
		return []sim.Field{{Name: "role", Value: "starting"}}
	}
	return []sim.Field{
		{Name: "role", Value: strings.ToLower(n.library.State().String())},
		{Name: "term", Value: fmt.Sprint(n.library.CurrentTerm())},
		{Name: "vote", Value: string(n.store.values[keyVote])},
		{Name: "voters", Value: n.store.voters.String()},
		{Name: "log", Value: strings.Join(describeEntries(n.store.entries), ", ")},
		{Name: "commit", Value: fmt.Sprint(n.library.CommitIndex())},
		{Name: "applied", Value: fmt.Sprint(n.machine.applied)},
	}
}

// Annotate implements [sim.Annotator].
func (n *node) Annotate() []sim.Annotation {
	if n.library == nil {
		return nil
	}
	return []sim.Annotation{{Field: "log", Items: describeEntries(n.store.entries)}}
}

// logger sends the library's warnings to the trace, if there is one.
func (n *node) logger() hclog.Logger {
	if !n.env.Tracing() {
		return hclog.NewNullLogger()
	}
	return hclog.New(&hclog.LoggerOptions{Output: logWriter{n.env}, Level: hclog.Warn, DisableTime: true})
}

type logWriter struct{ env *sim.Env }

func (w logWriter) Write(line []byte) (int, error) {
	_, text, _ := strings.Cut(string(line), "]") // after the level
	w.env.Logger().Warn(strings.TrimSpace(text))
	return len(line), nil
}

// A node's name is both its server ID and its address.
func serverID(id sim.ID) raft.ServerID     { return raft.ServerID(id.String()) }
func address(id sim.ID) raft.ServerAddress { return raft.ServerAddress(id.String()) }

// nodeID returns the node of that name, or the zero ID for the empty one.
func nodeID(name raft.ServerID) (id sim.ID) {
	if name != "" && id.UnmarshalText([]byte(name)) != nil {
		panic("no node is called " + name)
	}
	return id
}
