//go:build linux && (amd64 || arm64)

package linux

import (
	"slices"
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

// UDP. A datagram that finds no socket, or no room in it, is lost. Only of the first is a sender told,
// and only if it is connected.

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
	case s.failure != 0:
		return 0, s.takeFailure()
	}
	from, to, e := route(s, wanted)
	if e != 0 {
		return 0, e
	}
	send(frame.Frame{Kind: frame.Datagram, A: int64(from), B: int64(to), C: frame.Flag(to == s.remote), Data: data})
	return len(data), 0
}

func (s *datagramSocket) read(buffer []byte) (int, errno) {
	n, _, e := s.receive(buffer, false)
	return min(n, len(buffer)), e
}

func (s *datagramSocket) receive(buffer []byte, peek bool) (int, frame.Address, errno) {
	switch {
	case s.failure != 0:
		return 0, 0, s.takeFailure()
	case len(s.received) == 0:
		return 0, 0, syscall.EAGAIN
	}
	first := s.received[0]
	if !peek {
		s.received = s.received[1:]
		s.used -= len(first.data) + datagramOverhead
	}
	copy(buffer, first.data)
	return len(first.data), first.from, 0
}

func (s *datagramSocket) put(from frame.Address, data []byte) {
	s.received = append(s.received, datagram{from, slices.Clone(data)})
	s.used += len(data) + datagramOverhead
	s.readers.wake()
}

func receiveDatagram(f *frame.Frame) {
	from := frame.Address(f.A)
	s, _ := socketAt(syscall.SOCK_DGRAM, from, frame.Address(f.B)).(*datagramSocket)
	switch {
	case s == nil && f.C != 0:
		emit(frame.Frame{Kind: frame.Refusal, A: f.B, B: f.A})
	case s == nil:
	case f.Kind == frame.Datagram:
		if asked := int(s.options[option{syscall.SOL_SOCKET, syscall.SO_RCVBUF}]); s.used < max(datagramRoom, asked) {
			s.put(from, f.Data)
		}
	case s.remote != 0:
		s.failure = syscall.ECONNREFUSED
		s.readers.wake()
	}
}
