package machine

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/internal/guest/tree"
	"github.com/quorumsim/quorumsim/sim"
)

// step gives the process its input and a turn, and carries out what it did for as long as the node is up.
func (m *machine) step() {
	if m.process == nil {
		return
	}
	m.process.Put(&frame.Frame{Kind: frame.Step, A: int64(m.date())})
	m.tellBreakages()
	m.tellPreemption()
	for i := range m.inbox {
		m.process.Put(&m.inbox[i])
	}
	clear(m.inbox)
	m.inbox = m.inbox[:0]

	effects, exit := m.process.Step()
	var end ending
	for f := range effects.All {
		if !m.node.Up() {
			return
		}
		m.carryOut(f, &end)
	}
	if exit != nil && m.node.Up() {
		end.Exit = *exit
		m.exited(end)
	}
}

func (m *machine) carryOut(f *frame.Frame, end *ending) {
	switch f.Kind {
	case frame.Done:
		m.awaitsInput = f.B != 0
		m.hasRead = f.C != 0
		m.wakeAfter(time.Duration(f.A))
	case frame.Output:
		m.print(f.ID, f.Data)
	case frame.Change:
		m.change(tree.ChangeOf(f))
	case frame.Sync:
		m.sync(f.ID, f.A)
	case frame.DiskError:
		for _, fault := range m.breakages {
			fault.Acted++
		}
		m.node.SawDiskError()
	case frame.Preempted:
		m.preempted(f.Name, time.Duration(f.A))
	case frame.Unsimulated, frame.Hangs, frame.Outgrows, frame.Killed:
		end.note(f)
		m.crashing = true
	case frame.Exited:
	default:
		m.stack.Send(f)
	}
}

// wakeAfter keeps the node's times to whole microseconds, as a scenario's are.
func (m *machine) wakeAfter(wait time.Duration) {
	switch {
	case len(m.inbox) > 0:
		m.node.SetTimer(stepTimer, 0)
	case wait < 0:
		m.node.StopTimer(stepTimer)
	default:
		m.node.SetTimer(stepTimer, max(wait+time.Microsecond-1, time.Microsecond).Truncate(time.Microsecond))
	}
}

// tellBreakages tells the process which writes fail, if that has changed.
func (m *machine) tellBreakages() {
	var breakages []*kernel.DiskFault
	for _, fault := range m.node.DiskFaults() {
		if fault.FailWrites || fault.Full {
			breakages = append(breakages, fault)
		}
	}
	if slices.Equal(breakages, m.breakages) {
		return
	}
	m.breakages = breakages
	m.process.Put(&frame.Frame{Kind: frame.MendDisk})
	for _, fault := range breakages {
		m.process.Put(&frame.Frame{Kind: frame.BreakDisk, Name: fault.Path, A: frame.Flag(fault.Full)})
	}
}

func (m *machine) change(c tree.Change) {
	if c.Op == tree.Rename {
		m.noticeFile(trace.Renames, c.Inode)
	}
	if !m.node.Up() {
		return
	}
	m.node.Fold(sim.Mix(sim.Hash(c.Data), uint64(c.Inode)<<40^uint64(c.Offset)<<4^uint64(c.Op)))
	m.disk.Apply(c)
	switch c.Op {
	case tree.Rename:
		m.noticeFile(trace.Renamed, c.Inode)
	case tree.Write:
		m.noticeFile(trace.Writes, c.Inode, uint64(len(c.Data)), uint64(c.Offset))
	}
}

func (m *machine) noticeFile(kind trace.Kind, inode int64, args ...uint64) {
	if m.node.Heeds(kind) {
		m.node.Notice(kind, m.disk.Path(inode), args...)
	}
}

// sync makes durable only what had been written when it began.
func (m *machine) sync(id, inode int64) {
	began := m.disk.Now()
	m.noticeFile(trace.Syncs, inode)
	starts := m.starts
	m.node.SyncFile(m.disk.Path(inode), func(failed bool) {
		if m.starts != starts { // A client has been replaced.
			return
		}
		if failed {
			m.node.SawDiskError()
		} else {
			m.disk.Sync(inode, began)
			m.noticeFile(trace.Synced, inode)
		}
		if m.node.Up() {
			m.inbox = append(m.inbox, frame.Frame{Kind: frame.Synced, ID: id, A: frame.Flag(failed)})
			m.step()
		}
	})
}
