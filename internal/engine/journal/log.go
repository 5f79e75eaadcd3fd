package journal

import (
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/arena"
)

// A Log is a file of records, whose latest writes can be taken back. Package sim documents its methods.
type Log[T any] struct {
	disk      *Disk
	arena     *arena.Arena[T]
	records   []T
	undo      []undo[T] // of the writes that may not be durable, oldest first
	firstUndo [4]undo[T]
}

// An undo takes back one write: an append of the records from length on, or a replacement of old.
type undo[T any] struct {
	write    uint64
	length   int
	old      []T
	replaced bool
}

// Open returns the log of that name on a disk, which is empty at first.
func Open[T any](d *Disk, memory *arena.Pool, name string) *Log[T] {
	for _, l := range d.logs {
		if l.name == name {
			log, ok := l.log.(*Log[T])
			if !ok {
				panic(fmt.Sprintf("log %q was opened before with another record type", name))
			}
			return log
		}
	}
	log := &Log[T]{disk: d, arena: arena.Of[T](memory)}
	log.undo = log.firstUndo[:0]
	d.logs = append(d.logs, namedLog{name, log})
	return log
}

// Records returns the log's contents, synced or not.
func (l *Log[T]) Records() []T { return slices.Clip(l.records) }

// Last returns the latest record, or the zero value if there is none.
func (l *Log[T]) Last() (record T) {
	if len(l.records) > 0 {
		record = l.records[len(l.records)-1]
	}
	return record
}

// Append adds records in one write, of which a crash before the next sync may keep all, none or a prefix.
func (l *Log[T]) Append(records ...T) {
	l.note().length = len(l.records)
	if len(records) == 1 && len(l.records) < cap(l.records) { // The usual case needs no call.
		l.records = append(l.records, records[0])
		return
	}
	l.records = append(l.arena.Grow(l.records, len(records)), records...)
}

// Replace swaps the log's contents for records in one atomic write, as renaming a file over it would.
func (l *Log[T]) Replace(records ...T) {
	u := l.note()
	u.old, u.replaced = l.records, true
	l.records = append(l.arena.Grow(nil, max(len(records), len(l.records))), records...)
}

// note counts a write and returns its undo, which the caller fills in.
func (l *Log[T]) note() *undo[T] {
	switch n := len(l.undo); {
	case n == 0:
	case l.undo[n-1].write <= l.disk.Durable:
		l.undo = l.undo[:0]
	case l.undo[n/2].write <= l.disk.Durable:
		l.undo = l.undo[:copy(l.undo, l.undo[n/2+1:])]
	}
	l.disk.Writes++
	l.undo = append(l.undo, undo[T]{})
	u := &l.undo[len(l.undo)-1]
	u.write = l.disk.Writes
	return u
}

// rollBack takes back the writes after the first keep. With tear, a part of the earliest of them may stay.
func (l *Log[T]) rollBack(keep uint64, tear Dice) {
	for n := len(l.undo) - 1; n >= 0 && l.undo[n].write > keep; n-- {
		switch u := l.undo[n]; {
		case u.replaced:
			l.records = u.old
		case tear != nil && u.write == keep+1:
			l.records = l.records[:u.length+tear.IntN(len(l.records)-u.length)]
		default:
			l.records = l.records[:u.length]
		}
		l.undo = l.undo[:n]
	}
}

func (l *Log[T]) corrupt(r Dice) {
	l.undo = nil
	if bytes, ok := any(l.records).([]byte); ok && len(bytes) > 0 {
		bytes[r.IntN(len(bytes))] ^= 1 << r.IntN(8)
		return
	}
	l.records = l.records[:max(len(l.records)-1-r.IntN(4), 0)]
}
