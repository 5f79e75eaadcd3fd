package pbft

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const (
	// headerSize is the type, two IDs, four numbers and the digest.
	headerSize = 1 + 2*2 + 4*8 + len(Digest{})
	// minMessageSize is a header and three zero lengths.
	minMessageSize = headerSize + 3
)

var errTruncated = errors.New("pbft: the encoding is cut short")

func (h *Header) appendTo(b []byte) []byte {
	b = append(b, byte(h.Type))
	b = binary.LittleEndian.AppendUint16(b, uint16(h.From))
	b = binary.LittleEndian.AppendUint16(b, uint16(h.Client))
	b = binary.LittleEndian.AppendUint64(b, uint64(h.View))
	b = binary.LittleEndian.AppendUint64(b, uint64(h.Seq))
	b = binary.LittleEndian.AppendUint64(b, uint64(h.Stable))
	b = binary.LittleEndian.AppendUint64(b, uint64(h.Timestamp))
	return append(b, h.Digest[:]...)
}

func appendBytes(b, field []byte) []byte {
	return append(binary.AppendUvarint(b, uint64(len(field))), field...)
}

// Encode appends the message's wire encoding to b.
func (m *Message) Encode(b []byte) []byte { return m.encode(slices.Grow(b, m.sizeHint())) }

// sizeHint is the length of the encoding if all its lengths are below 128, and a little less otherwise.
func (m *Message) sizeHint() int {
	size := minMessageSize + len(m.Signature) + len(m.Payload)
	for _, inner := range m.Attached {
		size += inner.sizeHint()
	}
	return size
}

func (m *Message) encode(b []byte) []byte {
	b = m.appendTo(b)
	b = appendBytes(b, m.Signature)
	b = appendBytes(b, m.Payload)
	b = binary.AppendUvarint(b, uint64(len(m.Attached)))
	for _, inner := range m.Attached {
		b = inner.encode(b)
	}
	return b
}

// Decode reads one message that fills data, and keeps no reference to data. It takes time and memory in
// proportion to len(data), whatever the bytes are. Signatures are checked later, by Step.
func Decode(data []byte) (*Message, error) {
	d := decoder{rest: bytes.Clone(data)}
	m := new(Message)
	d.message(m, nil)
	if d.err == nil && len(d.rest) > 0 {
		d.err = fmt.Errorf("pbft: %d bytes follow the message", len(d.rest))
	}
	if d.err != nil {
		return nil, d.err
	}
	return m, nil
}

// decoder consumes fields from rest. After the first error every field reads as zero.
type decoder struct {
	rest []byte
	err  error
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
		d.rest = nil
	}
}

func (d *decoder) take(n uint64) []byte {
	if n > uint64(len(d.rest)) {
		d.fail(errTruncated)
	}
	if d.err != nil || n == 0 {
		return nil
	}
	field := d.rest[:n:n]
	d.rest = d.rest[n:]
	return field
}

func (d *decoder) uvarint() uint64 {
	if len(d.rest) > 0 && d.rest[0] < 0x80 { // Nearly all lengths take one byte.
		v := d.rest[0]
		d.rest = d.rest[1:]
		return uint64(v)
	}
	v, n := binary.Uvarint(d.rest)
	if n <= 0 {
		d.fail(errTruncated)
		return 0
	}
	d.rest = d.rest[n:]
	return v
}

func (d *decoder) bytes() []byte { return d.take(d.uvarint()) }

func (d *decoder) header(h *Header) {
	b := d.take(uint64(headerSize))
	if b == nil {
		return
	}
	h.Type = Type(b[0])
	h.From = ID(binary.LittleEndian.Uint16(b[1:]))
	h.Client = ID(binary.LittleEndian.Uint16(b[3:]))
	h.View = View(binary.LittleEndian.Uint64(b[5:]))
	h.Seq = Seq(binary.LittleEndian.Uint64(b[13:]))
	h.Stable = Seq(binary.LittleEndian.Uint64(b[21:]))
	h.Timestamp = Timestamp(binary.LittleEndian.Uint64(b[29:]))
	h.Digest = Digest(b[37:])
}

// message reads into m a message that is attached to outer, or stands alone if outer is nil.
func (d *decoder) message(m, outer *Message) {
	d.header(&m.Header)
	m.Signature = d.bytes()
	m.Payload = d.bytes()
	count := d.uvarint()
	switch {
	case !m.Type.known():
		d.fail(fmt.Errorf("pbft: unknown message type %d", m.Type))
	case outer != nil && !outer.Type.mayAttach(m.Type):
		d.fail(fmt.Errorf("pbft: a %v cannot be attached to a %v", m.Type, outer.Type))
	case !m.fitsShape():
		d.fail(fmt.Errorf("pbft: a %v cannot carry that payload or signature", m.Type))
	case count > uint64(len(d.rest)/minMessageSize):
		d.fail(errTruncated)
	case count > 0:
		d.attachments(m, count)
	}
}

// attachments reads those of outer, which share one allocation.
func (d *decoder) attachments(outer *Message, count uint64) {
	messages := make([]Message, count)
	outer.Attached = make([]*Message, count)
	for i := 0; i < len(messages) && d.err == nil; i++ {
		outer.Attached[i] = &messages[i]
		d.message(&messages[i], outer)
	}
}
