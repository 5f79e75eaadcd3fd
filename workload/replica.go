package workload

import (
	"encoding/binary"

	"github.com/quorumsim/quorumsim/internal/engine/wire"
	"github.com/quorumsim/quorumsim/sim"
)

// A Replica is the service on one node, for a protocol that only orders bytes. It recognises retries,
// answers the clients that asked this node, and reports what it applies. Make a new one at each start.
//
// When a request arrives, call Expect and propose its Entry; pass every decided entry to Commit, in order,
// or to CommitBatch if the protocol decides several at one index.
type Replica struct {
	env      *sim.Env
	machine  Machine
	sessions []session // by client
}

type session struct {
	applied  uint64 // the client's latest request to have taken effect
	result   []byte
	expected uint64 // the request that this node owes an answer; not replicated
}

// NewReplica returns a replica of a fresh machine.
func NewReplica(env *sim.Env, machine Machine) *Replica { return &Replica{env: env, machine: machine} }

// Machine returns the replica's state machine.
func (r *Replica) Machine() Machine { return r.machine }

func (r *Replica) session(client sim.ID) *session {
	missing := client.Client() - len(r.sessions)
	if missing > 0 {
		r.sessions = append(r.sessions, make([]session, missing)...)
	}
	return &r.sessions[client.Client()-1]
}

// Expect makes the replica answer a request once it is applied. It reports false if the request has been
// applied already and need not be proposed; then it has answered at once.
func (r *Replica) Expect(request *Request) (propose bool) {
	s := r.session(request.Client)
	if request.Seq == s.applied {
		Answer(r.env, request.Client, s.applied, s.result)
	}
	s.expected = max(s.expected, request.Seq)
	return request.Seq > s.applied
}

// Read answers a read-only request from the present state. It is for the protocol to know that this is safe.
func (r *Replica) Read(request *Request) {
	Answer(r.env, request.Client, request.Seq, r.machine.Query(request.Command))
}

// Commit reports an entry as committed at an index, with its hash as the digest, and applies it.
func (r *Replica) Commit(index uint64, entry []byte) {
	r.env.Committed(index, sim.Hash(entry))
	r.Apply(index, entry)
}

// CommitBatch is Commit for all the entries that were decided at one index.
func (r *Replica) CommitBatch(index uint64, entries [][]byte) {
	var digest uint64
	for _, entry := range entries {
		digest = sim.Mix(digest, sim.Hash(entry))
	}
	r.env.Committed(index, digest)
	for _, entry := range entries {
		r.Apply(index, entry)
	}
}

// Apply executes the request in an entry, unless that or a later one of its client has been executed.
// An entry that holds no request, such as an empty one, changes nothing.
// Several entries may share an index, if every node applies them in the same order.
func (r *Replica) Apply(index uint64, entry []byte) {
	client, seq, command, ok := ParseEntry(entry)
	if !ok || !client.IsClient() || client.Client() > sim.MaxClients {
		return
	}
	s := r.session(client)
	if seq <= s.applied {
		r.env.Mark("retry recognised", uint64(client), seq)
		return
	}
	s.result = r.machine.Apply(command)
	s.applied = seq
	r.env.Applied(index, client, seq)
	r.env.StateSoFar(index, r.machine.Digest())
	if s.expected == seq {
		Answer(r.env, client, seq, s.result)
	}
}

// In a snapshot, each session is a length of so many bytes, and then an entry that holds the result in place of a command.
const sessionLengthSize = 4

// Snapshot returns the machine's state and the sessions.
func (r *Replica) Snapshot() []byte {
	snapshot := appendField(nil, r.machine.Snapshot())
	for k, s := range r.sessions {
		if s.applied > 0 {
			snapshot = binary.BigEndian.AppendUint32(snapshot, uint32(wire.HeaderSize+len(s.result)))
			snapshot = wire.AppendHeader(snapshot, sim.ClientID(k+1), s.applied)
			snapshot = append(snapshot, s.result...)
		}
	}
	return snapshot
}

// Restore replaces the state by a snapshot that covers everything up to an index, and reports that.
func (r *Replica) Restore(index uint64, snapshot []byte) error {
	state, sessions, ok := cutField(snapshot)
	if !ok {
		return errSnapshot
	}
	if err := r.machine.Restore(state); err != nil {
		return err
	}
	if err := r.restoreSessions(sessions); err != nil {
		return err
	}
	r.env.Restored(index)
	r.env.State(index, r.machine.Digest())
	return nil
}

func (r *Replica) restoreSessions(data []byte) error {
	for k, s := range r.sessions {
		r.sessions[k] = session{expected: s.expected}
	}
	for len(data) > 0 {
		if len(data) < sessionLengthSize {
			return errSnapshot
		}
		end := sessionLengthSize + int(binary.BigEndian.Uint32(data))
		if end > len(data) {
			return errSnapshot
		}
		client, seq, result, ok := ParseEntry(data[sessionLengthSize:end:end])
		if !ok || !client.IsClient() {
			return errSnapshot
		}
		s := r.session(client)
		s.applied = seq
		s.result = result
		data = data[end:]
	}
	return nil
}
