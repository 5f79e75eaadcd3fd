package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/quorumsim/quorumsim/protocols/raft"
)

// ballot is what survives a crash.
type ballot struct {
	NodeID   string `json:"nodeId"`
	Term     uint64 `json:"currentTerm"`
	VotedFor string `json:"votedFor"`
}

// ballotFile is a raft.Storage for term and vote alone. The log is not kept: it holds only the
// empty entries that open this node's terms as leader, and no peer ever sees it.
type ballotFile struct {
	dir    string
	roster *roster
	voters raft.Set
	ballot ballot
	dirty  bool
}

func (f *ballotFile) path() string { return filepath.Join(f.dir, "ballot.json") }

// Load adds the configuration to the ballot. The contract can neither change a cluster's members nor tell a node
// of them, so nobody joins or leaves, and the command line names the same founders at every start.
func (f *ballotFile) Load() (raft.State, error) {
	state, err := f.loadBallot()
	state.Snapshot = &raft.Snapshot{Config: raft.Config{Voters: f.voters}}
	return state, err
}

func (f *ballotFile) loadBallot() (raft.State, error) {
	data, err := os.ReadFile(f.path())
	if errors.Is(err, fs.ErrNotExist) {
		return raft.State{}, f.create()
	}
	if err != nil {
		return raft.State{}, err
	}
	if err := json.Unmarshal(data, &f.ballot); err != nil {
		return raft.State{}, fmt.Errorf("%s is damaged: %w", f.path(), err)
	}
	if f.ballot.NodeID != f.roster[selfID] {
		return raft.State{}, fmt.Errorf("%s belongs to node %q; give each node its own --data", f.path(), f.ballot.NodeID)
	}
	state := raft.State{Term: f.ballot.Term, Vote: f.roster.identify(f.ballot.VotedFor, raft.None)}
	// The last process may have been killed between renaming the ballot and syncing that.
	return state, syncDir(f.dir)
}

// create claims the directory at once, so that a second node that is given it refuses to start.
func (f *ballotFile) create() error {
	if err := os.MkdirAll(f.dir, 0o750); err != nil {
		return err
	}
	f.SaveVote(0, raft.None)
	parent := filepath.Dir(filepath.Clean(f.dir))
	return errors.Join(f.Sync(), syncDir(parent))
}

func (f *ballotFile) SaveVote(term uint64, vote raft.ID) {
	f.ballot = ballot{NodeID: f.roster[selfID], Term: term, VotedFor: f.roster[vote]}
	f.dirty = true
}

func (*ballotFile) SaveEntries(uint64, []raft.Entry)          {}
func (*ballotFile) SaveSnapshot(*raft.Snapshot, []raft.Entry) {}

// Sync replaces the file by renaming, so a crash leaves the old ballot or the new one.
func (f *ballotFile) Sync() error {
	if !f.dirty {
		return nil
	}
	f.dirty = false
	next, err := os.Create(f.path() + ".next")
	if err != nil {
		return err
	}
	err = json.NewEncoder(next).Encode(f.ballot)
	err = errors.Join(err, next.Sync(), next.Close())
	if err != nil {
		return err
	}
	if err := os.Rename(next.Name(), f.path()); err != nil {
		return err
	}
	return syncDir(f.dir)
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
