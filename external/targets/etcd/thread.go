package etcd

import (
	"slices"
	"time"
)

// A thread works through its jobs in order, a few at a time, while the node goes on taking input.
type thread struct {
	timer  int
	delay  time.Duration
	jobs   []job
	begun  int  // how many of the jobs it is working on
	busy   bool // its timer is set, or it is working
	stalls int  // faults that keep it from working
}

func (n *node) enqueue(t *thread, j *job) {
	t.jobs = append(t.jobs, *j)
	n.schedule(t)
}

func (n *node) schedule(t *thread) {
	if !t.busy && t.stalls == 0 && len(t.jobs) > 0 {
		t.busy = true
		n.env.SetTimer(t.timer, n.env.Rand().Between(0, t.delay))
	}
}

// begin chooses how many of its jobs a thread does next: none if it is stalled.
func (n *node) begin(t *thread) {
	t.begun = 0
	if t.stalls == 0 {
		t.begun = 1 + n.env.Rand().IntN(len(t.jobs))
	}
}

// finish ends the jobs that a thread has begun, and lets it go on.
func (n *node) finish(t *thread, end func(*node, *job)) {
	for i := range t.begun {
		end(n, &t.jobs[i])
	}
	t.jobs = slices.Delete(t.jobs, 0, t.begun)
	t.busy = false
	n.schedule(t)
}

func (n *node) runAppender() {
	t := &n.appender
	n.begin(t)
	mustSync := false
	for i := range t.begun {
		n.write(&t.jobs[i].record)
		mustSync = mustSync || t.jobs[i].mustSync
	}
	if mustSync {
		n.env.StartSync(n.onSync)
	} else {
		n.finish(t, (*node).stored)
	}
}

func (n *node) synced(err error) {
	if err != nil {
		n.env.Halt(err)
		return
	}
	n.noteSynced()
	n.handle(func() { n.finish(&n.appender, (*node).stored) })
}

func (n *node) runApplier() {
	n.begin(&n.applier)
	n.finish(&n.applier, (*node).apply)
}
