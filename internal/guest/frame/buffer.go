package frame

import "encoding/binary"

// BufferSize is more than a full disk takes. Only the part that is used takes memory.
const BufferSize = 3 << 29

// A Buffer holds the frames of one turn, after a word that says how many bytes they take.
type Buffer []byte

const (
	wordSize   = 8
	headerSize = 8 * wordSize
)

var order = binary.LittleEndian

// Len returns how many bytes of the buffer are in use.
func (b Buffer) Len() int { return wordSize + int(order.Uint64(b)) }

// Reset empties the buffer.
func (b Buffer) Reset() { order.PutUint64(b, 0) }

// Put adds a frame, and reports whether there was room. It allocates nothing, so a signal handler may call it.
func (b Buffer) Put(f *Frame) bool {
	start := b.Len()
	end := start + headerSize + len(f.Name) + len(f.Data)
	if end > len(b) {
		return false
	}
	for i, word := range [...]int64{int64(f.Kind), f.ID, f.A, f.B, f.C, f.D, int64(len(f.Name)), int64(len(f.Data))} {
		order.PutUint64(b[start+i*wordSize:], uint64(word))
	}
	copy(b[start+headerSize:], f.Name)
	copy(b[end-len(f.Data):], f.Data)
	order.PutUint64(b, uint64(end-wordSize))
	return true
}

// All yields the frames in order, each in the same variable.
func (b Buffer) All(yield func(*Frame) bool) {
	var f Frame
	for rest := b[wordSize:b.Len()]; len(rest) > 0; {
		word := func(i int) int64 { return int64(order.Uint64(rest[i*wordSize:])) }
		nameEnd := headerSize + word(6)
		end := nameEnd + word(7)
		f = Frame{Kind(word(0)), word(1), word(2), word(3), word(4), word(5), string(rest[headerSize:nameEnd]), rest[nameEnd:end:end]}
		rest = rest[end:]
		if !yield(&f) {
			return
		}
	}
}
