package kernel

import (
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/journal"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// A disk is a node's logs, with the timing of its syncs and its faults. [sim.Log] has the fault model.
type disk struct {
	journal.Disk
	requested uint64 // writes that are covered by a sync that has been asked for
	syncs     int    // asked for so far
	busyUntil time.Duration
	failed    bool // this incarnation has seen an injected error
	rand      sim.Rand

	slow                    time.Duration // added to each sync
	stallUntil              time.Duration // no sync completes before this true time
	syncErrors, writeErrors int           // faults in force
}

// SlowDisk makes each sync take longer, until undo is called.
func (e *Instance) SlowDisk(by time.Duration) (undo func()) {
	e.disk.slow += by
	return func() { e.disk.slow -= by }
}

// StallDisk lets no sync that is asked for from now on complete before a true time.
func (e *Instance) StallDisk(until time.Duration) { e.disk.stallUntil = max(e.disk.stallUntil, until) }

// FailDisk makes syncs fail until undo is called. The writes since the last one stay pending, or else are gone.
func (e *Instance) FailDisk(loseWrites bool) (undo func()) {
	count := &e.disk.syncErrors
	if loseWrites {
		count = &e.disk.writeErrors
	}
	*count++
	return func() { *count-- }
}

// DiskBusyUntil returns the true time at which the syncs that the node has asked for are complete.
func (e *Instance) DiskBusyUntil() time.Duration { return e.disk.busyUntil }

// Syncs returns how many syncs the node has asked for, in all its incarnations.
func (e *Instance) Syncs() int { return e.disk.syncs }

// Corrupt damages synced data in one of the node's logs.
func (e *Instance) Corrupt() { e.disk.Corrupt(&e.disk.rand) }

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
	d, now, usual := &e.disk, e.sim.now+e.lead, e.sim.config.Sync
	d.syncs++
	if d.syncErrors > 0 || d.writeErrors > 0 {
		d.failed = true
		if d.writeErrors > 0 {
			d.RollBack(d.requested, nil)
		}
		e.Mark("disk error seen")
		return 0, sim.ErrDisk
	}
	takes := d.slow + usual.Min
	if usual.Max > usual.Min {
		takes = d.slow + d.rand.Between(usual.Min, usual.Max)
	}
	d.requested, d.busyUntil = d.Writes, max(now+takes, d.stallUntil, d.busyUntil)
	return d.busyUntil - now, nil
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
