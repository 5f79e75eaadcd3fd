package kernel

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/journal"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/guest/tree"
	"github.com/quorumsim/quorumsim/sim"
)

// A disk is a node's logs, with the timing of its syncs and its faults. [sim.Log] has the fault model.
type disk struct {
	journal.Disk
	requested uint64 // writes that are covered by a sync that has been asked for
	busyUntil time.Duration
	failed    bool // this incarnation has seen an injected error
	rand      sim.Rand
	faults    []*DiskFault // in force
}

// A DiskFault is what one fault does to a disk while it lasts.
type DiskFault struct {
	Path       string        // a pattern for the files that it concerns, on a [Machine]; empty for all
	Slow       time.Duration // added to each sync
	StallUntil time.Duration // no sync that is asked for completes before this true time
	FailSyncs  bool          // with the writes still pending
	FailWrites bool          // and syncs too
	Full       bool          // writes that need more space fail, on a Machine

	Acted int // on so many syncs and writes
}

// Impair puts a fault in force until undo is called.
func (e *Instance) Impair(f *DiskFault) (undo func()) {
	e.disk.faults = append(e.disk.faults, f)
	return func() {
		e.disk.faults = slices.DeleteFunc(e.disk.faults, func(other *DiskFault) bool { return other == f })
	}
}

// DiskFaults returns those in force.
func (e *Instance) DiskFaults() []*DiskFault { return e.disk.faults }

// faultsOn returns all that the faults in force do to a sync of a file.
func (d *disk) faultsOn(path string) (sum DiskFault) {
	for _, f := range d.faults {
		if f.Full || !tree.Matches(f.Path, path) {
			continue
		}
		f.Acted++
		sum.Slow += f.Slow
		sum.StallUntil = max(sum.StallUntil, f.StallUntil)
		sum.FailSyncs = sum.FailSyncs || f.FailSyncs || f.FailWrites
		sum.FailWrites = sum.FailWrites || f.FailWrites
	}
	return sum
}

// SawDiskError notes that the node has met an injected error, after which it may stop.
func (e *Instance) SawDiskError() {
	e.disk.failed = true
	e.Mark("disk error seen")
}

// DiskBusyUntil returns the true time at which the syncs that the node has asked for are complete.
func (e *Instance) DiskBusyUntil() time.Duration { return e.disk.busyUntil }

// Corrupt damages synced data: in one of the node's logs or, on a [Machine], in a file that matches a pattern.
func (e *Instance) Corrupt(pattern string) {
	if e.Machine != nil {
		e.Machine.Corrupt(pattern, &e.disk.rand)
		return
	}
	e.disk.Corrupt(&e.disk.rand)
}

// Sync makes all earlier writes durable. It looks blocking: the node's clock jumps,
// and whatever the handler does next takes effect only when the sync has completed.
func (e *Instance) Sync() error {
	if e.dying {
		return nil
	}
	takes, err := e.requestSync()
	e.lead += takes
	switch {
	case e.queued:
		e.enqueue(syncEffect).Args[0] = uint64(takes)
	case takes > 0:
		e.queued, e.blocked = true, true
		e.enqueue(syncEffect)
		e.beginSync(takes)
	default:
		e.observeIfWatched(trace.Syncs)
		e.madeDurable(e.disk.requested)
	}
	return err
}

// requestSync returns how long a sync that starts at the handler's present time takes.
func (e *Instance) requestSync() (time.Duration, error) {
	d, now := &e.disk, e.sim.now+e.lead
	faults := d.faultsOn("")
	if faults.FailSyncs {
		if faults.FailWrites {
			d.RollBack(d.requested, nil)
		}
		e.SawDiskError()
		return 0, sim.ErrDisk
	}
	d.requested, d.busyUntil = d.Writes, max(now+e.drawSyncTime()+faults.Slow, faults.StallUntil, d.busyUntil)
	return d.busyUntil - now, nil
}

// drawSyncTime returns how long a sync takes on a healthy disk.
func (e *Instance) drawSyncTime() time.Duration {
	usual := e.sim.config.Sync
	if usual.Max > usual.Min {
		return e.disk.rand.Between(usual.Min, usual.Max)
	}
	return usual.Min
}

// beginSync starts the blocking sync at the front of the effects.
func (e *Instance) beginSync(takes time.Duration) {
	e.syncing = true
	e.schedule(syncInput, e.sim.now+takes)
	if e.watches(trace.Syncs) {
		e.publish(e.fresh(trace.Syncs))
	}
}

func (e *Instance) madeDurable(writes uint64) {
	if e.dying {
		return
	}
	e.disk.Durable = max(e.disk.Durable, min(writes, e.disk.requested))
	if e.watches(trace.Synced) {
		e.publish(e.fresh(trace.Synced))
	}
}

type pendingSync struct {
	writes uint64
	err    error
	done   func(error)
}

// StartSync is Sync without blocking: done runs as a handler when the writes made so far are durable.
// Syncs complete in the order in which they were started.
func (e *Instance) StartSync(done func(error)) {
	if e.dying {
		return
	}
	takes, err := e.requestSync()
	at := max(e.sim.now+e.lead+takes, e.disk.busyUntil)
	e.schedule(syncedInput, at).body = &pendingSync{e.disk.requested, err, done}
	e.observeIfWatched(trace.Syncs)
}

func (e *Instance) finishSync(p *pendingSync) {
	e.madeDurable(p.writes)
	p.done(p.err)
}

// crash loses writes, of which the first made happened before the crash, and returns how many of those it lost.
func (d *disk) crash(loss Loss, made uint64) (lost uint64) {
	made = max(made, d.Durable)
	keep := d.Durable
	var tear journal.Dice
	switch loss {
	case KeepAll:
		keep = made
	case Tear:
		keep += d.rand.Uint64N(made - keep + 1)
		if keep < made {
			tear = &d.rand
		}
	case LoseDisk:
		d.Erase()
	}
	d.RollBack(keep, tear)
	d.Durable, d.requested, d.busyUntil, d.failed = d.Writes, d.Writes, 0, false
	return made - keep
}
