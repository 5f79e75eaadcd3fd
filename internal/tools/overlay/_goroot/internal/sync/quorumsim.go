// `simrun go` adds this file to package internal/sync.

package sync

// SimSema returns the semaphore on which waiters for m are queued.
func (m *Mutex) SimSema() *uint32 { return &m.sema }
