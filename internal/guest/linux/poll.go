//go:build linux && (amd64 || arm64)

package linux

import "slices"

// What stands in for the runtime's network poller, with its modes and its answers.
const (
	reading = 'r'
	writing = 'w'

	pollReady   = 0
	pollClosing = 1
	pollTimeout = 2
)

// A pollable object can make its callers wait.
type pollable interface{ queue(mode int) *queue }

// queues makes an object pollable.
type queues struct{ readers, writers queue }

func (q *queues) queue(mode int) *queue {
	if mode == reading {
		return &q.readers
	}
	return &q.writers
}

func (q *queues) wakeAll() {
	q.readers.wake()
	q.writers.wake()
}

// poll is what the poller knows of one descriptor.
type poll struct {
	evicted bool
	waits   [2]pollWait
}

// A pollWait is one direction of a descriptor. Package internal/poll lets one goroutine at a time wait there.
type pollWait struct {
	deadline int64  // zero for none
	queue    *queue // while a goroutine waits
}

func (p *poll) wait(mode int) *pollWait {
	if mode == reading {
		return &p.waits[0]
	}
	return &p.waits[1]
}

func (w *pollWait) isOverdue() bool { return w.deadline != 0 && w.deadline <= now }

// timed has the waits in progress that have a deadline.
var timed []*pollWait

func (kernel) Pollable(fd int) bool {
	_, e := objectOf[pollable](fd, 1)
	return e == 0
}

// PollWait returns when the object has changed since the last call. With no blocking, it only forgets earlier changes.
func (kernel) PollWait(fd, mode int, block bool) int {
	d := descriptorOf(fd)
	if d == nil {
		return pollClosing
	}
	w, q := d.wait(mode), d.object.(pollable).queue(mode)
	for {
		switch {
		case d.evicted:
			return pollClosing
		case w.isOverdue():
			return pollTimeout
		case !block || q.changed:
			q.changed = false
			return pollReady
		}
		w.park(q)
	}
}

func (w *pollWait) park(q *queue) {
	hasDeadline := w.deadline != 0
	if hasDeadline {
		timed = append(timed, w)
	}
	w.queue = q
	q.wait()
	w.queue = nil
	if hasDeadline {
		i := slices.Index(timed, w)
		timed = slices.Delete(timed, i, i+1)
	}
}

func (w *pollWait) interrupt() {
	if w.queue != nil {
		w.queue.wake()
	}
}

func (kernel) PollDeadline(fd, mode int, after int64) {
	const century = 100 * 365 * 24 * 3600e9
	d := descriptorOf(fd)
	if d == nil {
		return
	}
	for _, direction := range [...]int{reading, writing} {
		if mode != direction && mode != reading+writing {
			continue
		}
		w := d.wait(direction)
		w.deadline = 0
		if after != 0 {
			w.deadline = now + min(max(after, -1), century)
		}
		w.interrupt()
	}
}

func (kernel) PollEvict(fd int) {
	if d := descriptorOf(fd); d != nil {
		d.evicted = true
		d.wait(reading).interrupt()
		d.wait(writing).interrupt()
	}
}

func wakeOverdue() {
	for _, w := range timed {
		if w.isOverdue() {
			w.interrupt()
		}
	}
}

// nextDeadline returns the earliest, or zero.
func nextDeadline() (next int64) {
	for _, w := range timed {
		if w.deadline != 0 && (next == 0 || w.deadline < next) {
			next = w.deadline
		}
	}
	return next
}
