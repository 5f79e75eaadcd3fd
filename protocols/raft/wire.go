package raft

import (
	"bytes"
	"encoding/binary"
	"time"
)

// The wire format is a version byte, the one-byte fields, and then the others in the order
// of their declaration. Numbers are varints, and lists and byte strings follow their length.
const wireVersion = 1

const (
	flagReject = 1 << iota
	flagTransfer
	flagSnapshot
	flagsEnd
)

// The fewest bytes in which an entry and a session can be encoded.
const (
	minEntrySize   = 5
	minSessionSize = 3
)

// MarshalBinary returns the wire encoding of m. It never fails.
func (m *Message) MarshalBinary() ([]byte, error) { return m.AppendBinary(nil) }

// AppendBinary appends the wire encoding of m to b. It never fails.
func (m *Message) AppendBinary(b []byte) ([]byte, error) {
	var flags byte
	if m.Reject {
		flags |= flagReject
	}
	if m.Transfer {
		flags |= flagTransfer
	}
	if m.Snapshot != nil {
		flags |= flagSnapshot
	}
	b = append(b, wireVersion, byte(m.Kind), byte(m.From), byte(m.To), byte(m.Origin), flags)
	b = appendNumbers(b, m.Term, m.Index, m.LogTerm, m.Commit, uint64(m.Voters), m.Hint, m.Round, uint64(m.Sent), uint64(len(m.Entries)))
	for i := range m.Entries {
		e := &m.Entries[i]
		b = appendNumbers(append(b, byte(e.Kind)), e.Term, e.Client, e.Seq)
		b = appendBytes(b, e.Command)
	}
	if s := m.Snapshot; s != nil {
		b = s.Config.appendTo(appendNumbers(b, s.Index, s.Term))
		b = appendNumbers(b, uint64(len(s.Sessions)))
		for _, r := range s.Sessions {
			b = appendBytes(appendNumbers(b, r.Client, r.Seq), r.Result)
		}
		b = appendBytes(b, s.Data)
	}
	return b, nil
}

func appendNumbers(b []byte, numbers ...uint64) []byte {
	for _, v := range numbers {
		b = binary.AppendUvarint(b, v)
	}
	return b
}

func appendBytes(b, data []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(data))), data...)
}

// UnmarshalBinary decodes one message. It keeps no reference to data, and allocates no more
// than a fixed multiple of its length. An error wraps [ErrMalformed] and leaves m unchanged.
func (m *Message) UnmarshalBinary(data []byte) error {
	d := decoder{rest: data}
	if d.byte() != wireVersion {
		return malformed("unknown wire version")
	}
	out := Message{Kind: MessageKind(d.byte()), From: ID(d.byte()), To: ID(d.byte()), Origin: ID(d.byte())}
	flags := d.byte()
	out.Reject, out.Transfer = flags&flagReject != 0, flags&flagTransfer != 0
	out.Term = d.number()
	out.Index = d.number()
	out.LogTerm = d.number()
	out.Commit, out.Voters = d.number(), Set(d.number())
	out.Hint = d.number()
	out.Round = d.number()
	out.Sent = time.Duration(d.number())
	if count := d.length(minEntrySize); count > 0 {
		out.Entries = make([]Entry, count)
		for i := range out.Entries {
			out.Entries[i] = Entry{Kind: EntryKind(d.byte()), Term: d.number(), Client: d.number(), Seq: d.number(), Command: d.bytes()}
		}
	}
	if flags&flagSnapshot != 0 {
		out.Snapshot = d.snapshot()
	}
	switch {
	case d.short:
		return malformed("truncated")
	case len(d.rest) > 0:
		return malformed("bytes after its end")
	case flags >= flagsEnd:
		return malformed("unknown flag")
	}
	if err := out.validate(); err != nil {
		return err
	}
	*m = out
	return nil
}

// A decoder consumes rest. Once it has run short it returns zeros.
type decoder struct {
	rest  []byte
	short bool
}

func (d *decoder) fail() { d.rest, d.short = nil, true }

func (d *decoder) take(size int) []byte {
	if size > len(d.rest) {
		d.fail()
		return nil
	}
	b := d.rest[:size]
	d.rest = d.rest[size:]
	return b
}

func (d *decoder) byte() byte {
	if b := d.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (d *decoder) number() uint64 {
	v, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return v
}

// length reads the length of a list, which the remaining input must be able to hold.
func (d *decoder) length(itemSize int) int {
	count := d.number()
	if count > uint64(len(d.rest)/itemSize) {
		d.fail()
		return 0
	}
	return int(count)
}

func (d *decoder) bytes() []byte {
	if size := d.length(1); size > 0 {
		return bytes.Clone(d.take(size))
	}
	return nil
}

func (d *decoder) snapshot() *Snapshot {
	s := &Snapshot{Index: d.number(), Term: d.number(), Config: decodeConfig(d.take(configSize))}
	for range d.length(minSessionSize) {
		s.Sessions = append(s.Sessions, Reply{Client: d.number(), Seq: d.number(), Result: d.bytes()})
	}
	s.Data = d.bytes()
	return s
}
