package raft

import "slices"

// EntryKind says what an [Entry] holds.
type EntryKind uint8

// The kinds of entry.
const (
	EntryEmpty  EntryKind = iota // opens a leader's term
	EntryWrite                   // a client's command
	EntryRead                    // a client's read-only command
	EntryConfig                  // Command is an encoded configuration
)

// Entry is one position of the log. Its index follows from where it stands.
type Entry struct {
	Kind        EntryKind
	Term        uint64
	Client, Seq uint64
	Command     []byte
}

// Config returns the configuration in an entry of kind [EntryConfig].
func (e *Entry) Config() Config { return decodeConfig(e.Command) }

func (e *Entry) isRequest() bool { return e.Kind == EntryWrite || e.Kind == EntryRead }

func (e *Entry) valid() bool { return e.Kind < EntryConfig || e.isValidConfig() }

func (e *Entry) isValidConfig() bool { return e.Kind == EntryConfig && e.Config().validate() == nil }

// minLogGrowth spares a short log the smallest reallocations.
const minLogGrowth = 16

// A log is the entries that follow a snapshot.
//
// Messages and storage share slices of entries, so an element is never written twice: the
// slices handed out have no spare capacity, and a truncated log moves before it grows again.
type log struct {
	base, baseTerm uint64  // the last entry that the snapshot covers; zero without one
	entries        []Entry // entries[0] has index base+1
}

func (l *log) last() uint64 { return l.base + uint64(len(l.entries)) }

func (l *log) lastTerm() uint64 { return l.term(l.last()) }

// at returns the entry at an index in (base, last].
func (l *log) at(index uint64) *Entry { return &l.entries[index-l.base-1] }

// term returns the term of an index in [base, last].
func (l *log) term(index uint64) uint64 {
	if index == l.base {
		return l.baseTerm
	}
	return l.at(index).Term
}

// has reports whether the log holds the given entry, whose index is at least base.
func (l *log) has(index, term uint64) bool { return index <= l.last() && l.term(index) == term }

// after returns the entries that follow an index in [base, last].
func (l *log) after(index uint64) []Entry { return slices.Clip(l.entries[index-l.base:]) }

// lastUpTo returns the highest index, at most the given one, whose term is at most the given
// one. It does not search below base.
func (l *log) lastUpTo(index, term uint64) uint64 {
	index = min(index, l.last())
	for index > l.base && l.term(index) > term {
		index--
	}
	return index
}

// isAheadOf reports whether this log is more up to date than one that ends in the given
// entry: the later last term wins, and then the greater length (§5.4.1).
func (l *log) isAheadOf(index, term uint64) bool {
	if l.lastTerm() != term {
		return l.lastTerm() > term
	}
	return l.last() > index
}

func (l *log) append(entries ...Entry) {
	if cap(l.entries)-len(l.entries) < len(entries) {
		l.entries = slices.Grow(l.entries, max(len(entries), minLogGrowth))
	}
	l.entries = append(l.entries, entries...)
}

// truncate drops the entries from an index in (base, last+1] on.
func (l *log) truncate(from uint64) { l.entries = slices.Clip(l.entries[:from-l.base-1]) }

// compact drops the entries up to an index in [base, last].
func (l *log) compact(index uint64) {
	*l = log{base: index, baseTerm: l.term(index), entries: l.entries[index-l.base:]}
}
