package raft

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"
)

// ReadMode is the way in which a leader makes a read linearizable.
type ReadMode uint8

const (
	// ReadByIndex confirms leadership with a round of heartbeats (thesis §6.4).
	ReadByIndex ReadMode = iota
	// ReadByLog commits the read as an entry.
	ReadByLog
	// ReadByLease answers at once while recent heartbeats rule out another leader, and
	// otherwise falls back on ReadByIndex (thesis §6.4.1). It is safe only if every server
	// uses it, with the same ElectionMin, and clocks keep within [Options.ClockDrift].
	ReadByLease
)

// NoSnapshots is the [Options.SnapshotInterval] that keeps the whole log, in memory too.
const NoSnapshots uint64 = math.MaxUint64

// Options configure a [Node]. ID, Host, Storage, StateMachine and Rand are required; the rest have defaults.
type Options struct {
	// ID is this server.
	ID ID
	// Initial stands in for the founding configuration on a server whose storage does not hold it.
	// It is optional, and must be the same at every start.
	//
	// Deprecated: An empty server that finds its ID in Initial takes itself for that founder, and can
	// lead a second cluster. Call [Node.Bootstrap] once, and start new servers without Initial.
	// Only a server that has already run with it still needs it.
	Initial Config

	Host         Host
	Storage      Storage
	StateMachine StateMachine
	// Rand draws election timeouts. Seed it differently on each server, also on one that takes over an ID.
	Rand rand.Source

	// ElectionMin and ElectionMax bound the election timeout. They default to 150 ms and
	// twice ElectionMin.
	ElectionMin, ElectionMax time.Duration
	// Heartbeat is the interval between heartbeats; by default a third of ElectionMin.
	Heartbeat time.Duration
	// PreVote makes a server ask whether it could win before it raises its term (thesis §9.6).
	PreVote bool
	// CheckQuorum makes a leader step down when no quorum answers it for ElectionMax (thesis
	// §6.2), and makes servers that hear a leader ignore candidates (thesis §4.2.3).
	CheckQuorum bool

	// BatchDelay is how long a leader gathers requests before it sends and syncs them.
	BatchDelay time.Duration
	// MaxEntries limits the entries in one message; by default 64.
	MaxEntries int
	// MaxInflight limits the unanswered appends to one follower; by default 16. One turns
	// pipelining off.
	MaxInflight int
	// SlowBacktracking makes a leader search for the end of a follower's matching log one
	// entry at a time, and not a term at a time (§5.3).
	SlowBacktracking bool

	// SnapshotInterval is the number of commits between snapshots, or [NoSnapshots]. By default
	// it is 8192, and SnapshotTrailing then defaults to 1024.
	SnapshotInterval uint64
	// SnapshotTrailing is the number of committed entries that a snapshot leaves in the log,
	// for followers that are slightly behind. With an interval of 50 and 10 trailing, commit
	// 50 replaces the entries up to 40. Each interval that it spans keeps one more copy of the
	// state in memory.
	SnapshotTrailing uint64

	// Reads is how read-only requests are served.
	Reads ReadMode
	// ClockDrift is the most by which two servers' clocks may diverge during ElectionMin.
	// A lease lasts ElectionMin less ClockDrift. By default it is a tenth of ElectionMin.
	ClockDrift time.Duration

	// HoldTimeout is how long a server that knows no leader holds a request; by default
	// twice ElectionMax.
	HoldTimeout time.Duration
	// MaxPending limits the requests that wait in a server; by default 4096.
	MaxPending int
}

func (o *Options) setDefaults() {
	o.ElectionMin = cmp.Or(o.ElectionMin, 150*time.Millisecond)
	o.ElectionMax = cmp.Or(o.ElectionMax, 2*o.ElectionMin)
	o.Heartbeat = cmp.Or(o.Heartbeat, o.ElectionMin/3)
	o.MaxEntries = cmp.Or(o.MaxEntries, 64)
	o.MaxInflight = cmp.Or(o.MaxInflight, 16)
	o.ClockDrift = cmp.Or(o.ClockDrift, o.ElectionMin/10)
	o.HoldTimeout = cmp.Or(o.HoldTimeout, 2*o.ElectionMax)
	o.MaxPending = cmp.Or(o.MaxPending, 4096)
	if o.SnapshotInterval == 0 {
		o.SnapshotInterval, o.SnapshotTrailing = 8192, cmp.Or(o.SnapshotTrailing, 1024)
	}
}

func (o *Options) validate() error {
	switch {
	case !o.ID.valid():
		return fmt.Errorf("raft: ID %d is not between 1 and %d", o.ID, MaxID)
	case o.Host == nil || o.Storage == nil || o.StateMachine == nil || o.Rand == nil:
		return errors.New("raft: Host, Storage, StateMachine and Rand are required")
	}
	return o.validateShared()
}

// Check reports what [New] would find wrong with the options that a cluster's servers share:
// all but ID, Host, Storage, StateMachine and Rand.
func (o *Options) Check() error {
	filled := *o
	filled.setDefaults()
	return filled.validateShared()
}

func (o *Options) validateShared() error {
	switch {
	case o.ElectionMin < 0 || o.ElectionMax < o.ElectionMin:
		return fmt.Errorf("raft: election timeout %v..%v is not a range of positive durations", o.ElectionMin, o.ElectionMax)
	case o.Heartbeat <= 0 || o.Heartbeat >= o.ElectionMin:
		return fmt.Errorf("raft: heartbeat %v must be positive and below the least election timeout, %v", o.Heartbeat, o.ElectionMin)
	case o.ClockDrift < 0 || o.ClockDrift >= o.ElectionMin:
		return fmt.Errorf("raft: clock drift %v must be positive and below the least election timeout, %v", o.ClockDrift, o.ElectionMin)
	case o.BatchDelay < 0 || o.HoldTimeout < 0 || o.MaxEntries < 0 || o.MaxInflight < 0 || o.MaxPending < 0:
		return errors.New("raft: BatchDelay, HoldTimeout, MaxEntries, MaxInflight and MaxPending cannot be negative")
	case o.Reads > ReadByLease:
		return fmt.Errorf("raft: unknown read mode %d", o.Reads)
	case o.Initial != Config{}:
		return o.Initial.validateFirst()
	}
	return nil
}
