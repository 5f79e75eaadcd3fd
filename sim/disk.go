package sim

import (
	"errors"

	"github.com/quorumsim/quorumsim/internal/engine/journal"
)

// ErrDisk is the error of a sync that a fault made fail. A write that fails is reported by the sync that follows it,
// as it is behind a page cache.
var ErrDisk = errors.New("injected disk error")

// A Log is a file on a node's disk that holds records of any type, so that a node need not encode them.
// A record must not be changed once it is written. A Log[byte] is an ordinary file, whose tail can tear at any byte.
//
// Writes reach the disk in the order in which they were made, across all its logs. [Env.Sync] makes every earlier
// write durable. A crash keeps a prefix of the others, and may tear the next.
type Log[T any] struct{ file *journal.Log[T] }

// OpenLog returns the log of that name on the node's disk. It is empty at first, and outlives crashes.
func OpenLog[T any](e *Env, name string) *Log[T] {
	b := e.binding()
	return &Log[T]{journal.Open[T](b.Disk, b.Arenas, name)}
}

// Records returns the log's contents, synced or not. The slice is valid until the next write or crash.
func (l *Log[T]) Records() []T { return l.file.Records() }

// Last returns the latest record, or the zero value if there is none.
func (l *Log[T]) Last() T { return l.file.Last() }

// Append adds records in one write, of which a crash before the next sync may keep all, none or a prefix.
func (l *Log[T]) Append(records ...T) { l.file.Append(records...) }

// Replace swaps the log's contents for records in one atomic write, as renaming a file over it would.
func (l *Log[T]) Replace(records ...T) { l.file.Replace(records...) }

// Sync makes all earlier writes durable. It looks blocking: the node's clock jumps,
// and whatever the handler does next takes effect only when the sync has completed.
func (e *Env) Sync() error { return e.process().Sync() }

// StartSync is Sync without blocking: done runs as a handler when the writes made so far are durable.
// Syncs complete in the order in which they were started.
func (e *Env) StartSync(done func(error)) { e.process().StartSync(done) }
