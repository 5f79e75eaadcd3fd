//go:build linux && (amd64 || arm64)

package linux

import (
	"slices"
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

// UDP. A datagram that finds no socket, or no room in it, is lost without a word.

const (
	maxDatagram      = 65507
	datagramRoom     = 208 << 10
	datagramOverhead = 768 // what Linux charges for each, besides its data
)

type datagramSocket struct {
	endpoint
	received []datagram
	used     int
}

type datagram struct {
	from frame.Address
	data []byte
}

func (s *datagramSocket) close() { unbind(s) }

func (s *datagramSocket) connect(wanted frame.Address) errno {
	from, to, e := route(s, wanted)
	if e == 0 {
		s.local, s.remote = from, to
	}
	return e
}

func (s *datagramSocket) write(data []byte) (int, errno) { return s.sendTo(data, 0) }

func (s *datagramSocket) sendTo(data []byte, wanted frame.Address) (int, errno) {
	if wanted == 0 {
		wanted = s.remote
	}
	switch {
	case wanted == 0:
		return 0, syscall.EDESTADDRREQ
	case len(data) > maxDatagram:
		return 0, syscall.EMSGSIZE
	}
	from, to, e := route(s, wanted)
	if e != 0 {
		return 0, e
	}
	send(frame.Frame{Kind: frame.Datagram, A: int64(from), B: int64(to), Data: data})
	return len(data), 0
}

func (s *datagramSocket) read(buffer []byte) (int, errno) {
	n, _, e := s.receive(buffer, false)
	return n, e
}

func (s *datagramSocket) receive(buffer []byte, peek bool) (int, frame.Address, errno) {
	if len(s.received) == 0 {
		return 0, 0, syscall.EAGAIN
	}
	first := s.received[0]
	if !peek {
		s.received = s.received[1:]
		s.used -= len(first.data) + datagramOverhead
	}
	return copy(buffer, first.data), first.from, 0
}

func (s *datagramSocket) put(from frame.Address, data []byte) {
	s.received = append(s.received, datagram{from, slices.Clone(data)})
	s.used += len(data) + datagramOverhead
	s.readers.wake()
}

func receiveDatagram(f *frame.Frame) {
	from := frame.Address(f.A)
	s, _ := socketAt(syscall.SOCK_DGRAM, frame.Address(f.B)).(*datagramSocket)
	if s == nil || s.remote != 0 && s.remote != from {
		return
	}
	if asked := int(s.options[option{syscall.SOL_SOCKET, syscall.SO_RCVBUF}]); s.used < max(datagramRoom, asked) {
		s.put(from, f.Data)
	}
}
