package sim

import (
	"errors"
	"time"
)

// The disk's fault model. Writes reach the disk in the order in which they were made, across all its logs.
// A sync makes every earlier write durable. A crash keeps a prefix of the others, and may tear the next.
// A write that fails is reported by the sync that follows it, as it is behind a page cache.

// ErrDisk is the error of a sync that a fault made fail.
var ErrDisk = errors.New("injected disk error")

// DiskFault is how a disk misbehaves. The zero value is a healthy disk.
type DiskFault struct {
	Slow       time.Duration // added to each sync
	StallUntil time.Duration // no sync completes before this true time
	FailSync   bool          // syncs fail and leave the writes unsynced
	FailWrite  bool          // syncs fail and the writes since the last one are gone
}

type disk struct {
	DiskFault
	logs      []namedLog
	writes    uint64 // made so far
	requested uint64 // covered by a sync that has been asked for
	durable   uint64
	syncs     int // asked for so far
	busyUntil time.Duration
	failed    bool // this incarnation has seen an injected error
	rand      Rand
}

type namedLog struct {
	name string
	log  interface {
		rollBack(keep uint64, tear *Rand)
		corrupt(*Rand)
	}
}

// DiskFault returns the faults of the node's disk, to be changed in place.
func (e *Env) DiskFault() *DiskFault { return &e.disk.DiskFault }

// DiskBusyUntil returns the true time at which the syncs that the node has asked for are complete.
func (e *Env) DiskBusyUntil() time.Duration { return e.disk.busyUntil }

// Syncs returns how many syncs the node has asked for, in all its incarnations.
func (e *Env) Syncs() int { return e.disk.syncs }

// Corrupt damages synced data in one of the node's logs: it flips a bit of a log of bytes,
// and takes the last few records from any other.
func (e *Env) Corrupt() {
	if d := &e.disk; len(d.logs) > 0 {
		Pick(&d.rand, d.logs...).log.corrupt(&d.rand)
	}
}

// Sync makes all earlier writes durable. It looks blocking: the node's clock jumps,
// and whatever the handler does next takes effect only when the sync has completed.
func (e *Env) Sync() error {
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
		e.observeIfWatched(Syncs)
		e.madeDurable(e.disk.requested)
	}
	return err
}

// requestSync returns how long a sync that starts at the handler's present time takes.
func (e *Env) requestSync() (time.Duration, error) {
	d, now, usual := &e.disk, e.sim.now+e.lead, e.sim.config.Sync
	d.syncs++
	if d.FailSync || d.FailWrite {
		d.failed = true
		if d.FailWrite {
			d.rollBack(d.requested, nil)
		}
		e.Mark("disk error seen")
		return 0, ErrDisk
	}
	takes := d.Slow + usual.Min
	if usual.Max > usual.Min {
		takes = d.Slow + d.rand.Between(usual.Min, usual.Max)
	}
	d.requested, d.busyUntil = d.writes, max(now+takes, d.StallUntil, d.busyUntil)
	return d.busyUntil - now, nil
}

// beginSync starts the blocking sync at the front of the effects.
func (e *Env) beginSync(takes time.Duration) {
	e.syncing = true
	e.schedule(syncInput, e.sim.now+takes, true)
	if e.watches(Syncs) {
		e.publish(e.fresh(Syncs))
	}
}

func (e *Env) madeDurable(writes uint64) {
	if e.dying {
		return
	}
	e.disk.durable = max(e.disk.durable, min(writes, e.disk.requested))
	if e.watches(Synced) {
		e.publish(e.fresh(Synced))
	}
}

type pendingSync struct {
	writes uint64
	err    error
	done   func(error)
}

// StartSync is Sync without blocking: done runs as a handler when the writes made so far are durable.
// Syncs complete in the order in which they were started.
func (e *Env) StartSync(done func(error)) {
	if e.dying {
		return
	}
	takes, err := e.requestSync()
	at := max(e.sim.now+e.lead+takes, e.disk.busyUntil)
	e.schedule(syncedInput, at, true).body = &pendingSync{e.disk.requested, err, done}
	e.observeIfWatched(Syncs)
}

func (e *Env) finishSync(p *pendingSync) {
	e.madeDurable(p.writes)
	p.done(p.err)
}

// crash loses writes, of which the first made happened before the crash, and returns how many of those it lost.
func (d *disk) crash(loss Loss, made uint64) (lost uint64) {
	made = max(made, d.durable)
	keep := d.durable
	var tear *Rand
	switch loss {
	case KeepAll:
		keep = made
	case Tear:
		if keep += d.rand.Uint64N(made - keep + 1); keep < made {
			tear = &d.rand
		}
	case LoseDisk:
		d.logs = nil
	}
	d.rollBack(keep, tear)
	d.durable, d.requested, d.busyUntil, d.failed = d.writes, d.writes, 0, false
	return made - keep
}

func (d *disk) rollBack(keep uint64, tear *Rand) {
	for _, l := range d.logs {
		l.log.rollBack(keep, tear)
	}
	d.writes = keep
}
