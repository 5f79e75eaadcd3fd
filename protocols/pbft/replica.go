package pbft

import (
	"errors"
	"fmt"
	"math"
	"time"
)

// Never is the deadline of something that has nothing to wait for.
const Never = time.Duration(math.MaxInt64)

// Member is what a replica or a client needs to take part in a cluster.
type Member struct {
	ID            ID
	Host          Host
	Hasher        Hasher
	Authenticator Authenticator
}

func (m *Member) notary() (notary, error) {
	if m.Host == nil || m.Hasher == nil || m.Authenticator == nil {
		return notary{}, errors.New("pbft: a member needs a Host, a Hasher and an Authenticator")
	}
	// With the wrong key it would run, and all that it said would be dropped as forged.
	// The probe has no type, so its signature is good for no message.
	probe := &Header{From: m.ID}
	signature := m.Authenticator.Sign(probe)
	if !m.Authenticator.Verify(probe, signature) {
		return notary{}, fmt.Errorf("pbft: member %d cannot verify its own signature; check its private and public keys", m.ID)
	}
	return notary{id: m.ID, hasher: m.Hasher, auth: m.Authenticator}, nil
}

// Replica is one member of a cluster.
//
// Between calls, stable.Seq <= executed <= stable.Seq+Window and entered <= view.
type Replica struct {
	notary
	cfg     Config
	quorum  int
	host    Host
	machine StateMachine
	storage Storage

	now       time.Duration
	err       error // the failure that stopped the replica
	unsynced  bool  // a record must become durable before anything more is sent
	unsettled bool  // something may now be ready to execute or propose

	view        View
	entered     View // the last view that the replica worked in; below view during a view change
	primary     ID   // of view
	productive  View // the last view in which it executed a request, from which backoff counts
	viewTimer   time.Duration
	viewChanges []*Message // the highest from each replica
	newView     *Message   // that started entered; nil for view 0
	floor       Seq        // the highest sequence that newView settles
	carried     []*Message // pre-prepares of newView that lie above the high water mark

	log      log
	assigned Seq // the last sequence that the primary has used
	executed Seq
	waiting  []waitingRequest
	sessions sessions

	stable      *Message // the CheckpointProof of the low water mark
	state       *Message // the State at stable; nil at sequence 0
	checkpoints []checkpoint

	status    *Message // the last one sent
	statusDue time.Duration

	leaves  slab[Message]  // messages with nothing attached
	proofs  slab[Message]  // PrepareProofs, CommitProofs and CheckpointProofs
	lists   slab[*Message] // what they attach
	records []*Message     // scratch for compact
}

// NewReplica starts a replica at the time now, on a machine in its initial state. It recovers whatever storage
// holds, and may already call the host. Times are durations since any fixed moment, on a clock that does not go back.
func NewReplica(cfg Config, member Member, machine StateMachine, storage Storage, now time.Duration) (*Replica, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	if !cfg.isReplica(member.ID) {
		return nil, fmt.Errorf("pbft: replicas have the IDs 0 to %d, not %d", cfg.Replicas-1, member.ID)
	}
	notary, err := member.notary()
	if err != nil {
		return nil, err
	}
	if machine == nil || storage == nil {
		return nil, errors.New("pbft: a replica needs a StateMachine and a Storage")
	}
	r := &Replica{
		notary:      notary,
		cfg:         cfg,
		quorum:      cfg.Quorum(),
		host:        member.Host,
		machine:     machine,
		storage:     storage,
		now:         now,
		viewTimer:   Never,
		statusDue:   now + cfg.StatusInterval,
		viewChanges: make([]*Message, cfg.Replicas),
		log:         newLog(cfg.Window, cfg.Replicas),
		sessions:    sessions{window: Timestamp(cfg.ClientWindow)},
		checkpoints: make([]checkpoint, cfg.Window/cfg.CheckpointInterval),
	}
	r.stable = r.proof(CheckpointProof, &Header{}, nil)
	r.recover()
	if err := r.settle(); err != nil {
		return nil, err
	}
	return r, nil
}

// Step handles a message from anyone; one that is malformed or forged is dropped with a [Rejected] event.
// An error means that the storage or the state machine has failed. The replica has then stopped for good,
// as if it had crashed, and every later call returns the same error.
func (r *Replica) Step(now time.Duration, m *Message) error {
	if r.err != nil {
		return r.err
	}
	r.now = now
	valid := m.wellFormed()
	if valid {
		valid = r.dispatch(m)
	}
	if !valid {
		r.emit(Rejected, 0, m)
	}
	return r.settle()
}

// dispatch and the handlers that it calls return false for a message that no honest member could have sent.
func (r *Replica) dispatch(m *Message) bool {
	switch m.Type {
	case Request:
		return r.onRequest(m)
	case Read:
		return r.onRead(m)
	case PrePrepare:
		return r.onPrePrepare(m)
	case Prepare, Commit:
		return r.onVote(m)
	case Checkpoint:
		return r.onCheckpoint(m)
	case ViewChange:
		return r.onViewChange(m)
	case NewView:
		return r.onNewView(m)
	case Status:
		return r.onStatus(m)
	case CommitProof:
		return r.onCommitProof(m)
	case CheckpointProof:
		return r.onCheckpointProof(m)
	case State:
		return r.onState(m)
	default:
		return false
	}
}

// Tick does what is due at the time now. An early call is harmless. Errors are as for [Replica.Step].
func (r *Replica) Tick(now time.Duration) error {
	if r.err != nil {
		return r.err
	}
	r.now = now
	if now >= r.viewTimer {
		r.onViewTimeout()
	}
	if now >= r.statusDue {
		r.sendStatus()
		r.forwardOldest()
	}
	return r.settle()
}

// Deadline returns when Tick is next due. Any call to Step or Tick may move it.
func (r *Replica) Deadline() time.Duration {
	if r.err != nil {
		return Never
	}
	return min(r.viewTimer, r.statusDue)
}

// ReplicaStatus is where a replica stands.
type ReplicaStatus struct {
	View View
	// Changing is true while the replica waits for View to start.
	Changing bool
	Primary  ID
	Executed Seq
	Stable   Seq
	// Waiting counts the requests that it holds and has not executed.
	Waiting int
}

// Status returns where the replica stands.
func (r *Replica) Status() ReplicaStatus {
	return ReplicaStatus{
		View:     r.view,
		Changing: !r.active(),
		Primary:  r.primary,
		Executed: r.executed,
		Stable:   r.stable.Seq,
		Waiting:  len(r.waiting),
	}
}

// settle does the work that a handler has made possible. Doing it here keeps handlers from re-entering one another.
func (r *Replica) settle() error {
	for r.unsettled && r.err == nil {
		r.unsettled = false
		r.executeCommitted()
		r.acceptCarried()
		r.watchRequests()
		r.propose()
	}
	return r.err
}

// active reports whether the replica works in a view, and is not waiting for one to start.
func (r *Replica) active() bool { return r.entered == r.view }

func (r *Replica) leading() bool { return r.active() && r.primary == r.id }

func (r *Replica) emit(kind EventKind, seq Seq, m *Message) {
	if r.err == nil {
		r.host.Event(Event{Kind: kind, View: r.view, Seq: seq, Message: m})
	}
}

func (r *Replica) send(to ID, m *Message) {
	r.syncPromises()
	if r.err == nil {
		r.host.Send(to, m)
	}
}

func (r *Replica) broadcast(m *Message) {
	for to := range ID(r.cfg.Replicas) {
		if to != r.id {
			r.send(to, m)
		}
	}
}
