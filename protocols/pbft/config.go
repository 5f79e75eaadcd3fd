package pbft

import (
	"errors"
	"fmt"
	"time"
)

// Limits on a [Config].
const (
	MinReplicas     = 4
	MaxReplicas     = 64
	MaxClientWindow = 1 << 12
)

// These keep the log's ring, and sums of times, within bounds.
const (
	maxWindow   = 1 << 16
	maxInterval = 24 * time.Hour
)

// FirstClient is the lowest ID of a client. Number clients densely from it: replicas index a table by ID.
const FirstClient ID = MaxReplicas

// Config describes a cluster. All of its replicas and clients must use the same values.
type Config struct {
	// Replicas is n. Replicas have the IDs 0 to n-1.
	Replicas int
	// CheckpointInterval is the number of sequences between checkpoints.
	CheckpointInterval Seq
	// Window is the distance between the water marks: at least CheckpointInterval, usually twice that, and at most 65,536.
	Window Seq
	// MaxBatch is the most requests that share a sequence.
	MaxBatch int
	// MaxCommand is the most bytes in a command. It bounds what a faulty member can make an honest one send:
	// the largest message, State aside, is a NewView, with up to (Replicas+1) × Window batches and their votes.
	// A host that limits the size of messages must let that through, or the cluster can stall for good.
	MaxCommand int
	// Pipeline is the most sequences that a primary keeps in flight. Requests beyond it wait and are batched.
	Pipeline int
	// ClientWindow is the span of timestamps that a client may have outstanding and that replicas keep replies for.
	ClientWindow int
	// FastReads lets replicas answer reads without ordering them. Every result then needs a quorum of
	// matching replies in place of f+1, and a replica syncs before it replies.
	FastReads bool
	// ViewTimeout is how long a backup waits for a request to execute. It doubles with each view that
	// executes nothing, up to MaxViewTimeout.
	ViewTimeout, MaxViewTimeout time.Duration
	// StatusInterval is how often a replica tells its peers where it stands, so that they repeat what it lacks.
	// Unless it is well below ViewTimeout, one lost message can cost a view.
	StatusInterval time.Duration
	// RetryInterval is how long a client waits before it sends a request again, to all replicas.
	RetryInterval time.Duration
}

// DefaultConfig returns settings that suit the given number of replicas on a local network.
func DefaultConfig(replicas int) Config {
	return Config{
		Replicas:           replicas,
		CheckpointInterval: 64,
		Window:             128,
		MaxBatch:           64,
		MaxCommand:         64 << 10,
		Pipeline:           4,
		ClientWindow:       16,
		ViewTimeout:        time.Second,
		MaxViewTimeout:     time.Minute,
		StatusInterval:     250 * time.Millisecond,
		RetryInterval:      500 * time.Millisecond,
	}
}

// Validate reports the first setting that is out of range.
func (c *Config) Validate() error {
	switch {
	case c.Replicas < MinReplicas || c.Replicas > MaxReplicas:
		return fmt.Errorf("pbft: a cluster has %d to %d replicas, not %d", MinReplicas, MaxReplicas, c.Replicas)
	case c.CheckpointInterval < 1:
		return errors.New("pbft: the checkpoint interval must be at least 1")
	case c.Window < c.CheckpointInterval || c.Window > maxWindow:
		return fmt.Errorf("pbft: the window must lie between the checkpoint interval (%d) and %d, not %d",
			c.CheckpointInterval, maxWindow, c.Window)
	case c.MaxBatch < 1 || c.Pipeline < 1:
		return errors.New("pbft: the batch size and the pipeline must be at least 1")
	case c.MaxCommand < 1:
		return errors.New("pbft: the longest command must be at least 1 byte")
	case c.ClientWindow < 1 || c.ClientWindow > MaxClientWindow:
		return fmt.Errorf("pbft: the client window must lie between 1 and %d, not %d", MaxClientWindow, c.ClientWindow)
	case c.MaxViewTimeout < c.ViewTimeout:
		return fmt.Errorf("pbft: the longest view timeout (%v) is below the view timeout (%v)", c.MaxViewTimeout, c.ViewTimeout)
	case min(c.ViewTimeout, c.StatusInterval, c.RetryInterval) <= 0 || c.longestInterval() > maxInterval:
		return fmt.Errorf("pbft: timeouts and intervals must be positive and at most %v", maxInterval)
	}
	return nil
}

func (c *Config) longestInterval() time.Duration {
	return max(c.MaxViewTimeout, c.StatusInterval, c.RetryInterval)
}

// Faults returns f, the number of Byzantine replicas that the cluster tolerates.
func (c *Config) Faults() int { return (c.Replicas - 1) / 3 }

// Quorum returns ⌈(n+f+1)/2⌉, the least size at which any two sets of replicas share an honest one.
// It is 2f+1 only when n = 3f+1.
func (c *Config) Quorum() int { return (c.Replicas + c.Faults() + 2) / 2 }

// Primary returns the replica that leads a view.
func (c *Config) Primary(view View) ID { return ID(view % View(c.Replicas)) }

// timeoutAfter returns how long a replica waits in a view that follows the given number of failed ones (§4.5.2).
func (c *Config) timeoutAfter(failed View) time.Duration {
	timeout := c.ViewTimeout
	for ; failed > 0 && timeout < c.MaxViewTimeout; failed-- {
		timeout *= 2
	}
	return min(timeout, c.MaxViewTimeout)
}

// RecoveryTime bounds how long a request waits, from any state, once its client and a quorum of honest replicas
// exchange messages without loss and in a small fraction of MaxViewTimeout. Backlog is the number of requests
// that may be ahead of it, each of which a faulty primary can hold for just under a timeout.
func (c *Config) RecoveryTime(backlog int) time.Duration {
	// Every replica outside the quorum may be primary in turn. Three more views cover one that an honest
	// replica has already left, one whose timers are already running, and the one that serves.
	views := c.Replicas - c.Quorum() + 3
	// A view can use up one timeout before its NewView and another after.
	perView := 2 * (c.MaxViewTimeout + c.StatusInterval)
	const intervalsPerView, retries = 4, 3
	intervals := intervalsPerView*views + backlog + retries
	if c.longestInterval() > Never/time.Duration(intervals) {
		return Never // The sum would overflow.
	}
	return time.Duration(views)*perView + time.Duration(backlog)*c.MaxViewTimeout + retries*c.RetryInterval
}

func (c *Config) isReplica(id ID) bool { return int(id) < c.Replicas }

// replyQuorum is the number of matching replies that make a result. A fast read sees a finished write only
// because their two quorums share an honest replica, so with fast reads f+1 is not enough even for writes.
func (c *Config) replyQuorum() int {
	if c.FastReads {
		return c.Quorum()
	}
	return c.Faults() + 1
}
