//go:build linux && (amd64 || arm64)

package linux

import (
	"bytes"
	"cmp"
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

// TCP as a program sees it. The simulator carries each frame of a connection to its other end: once, and in order.

var _ = handle(map[uintptr]handler{
	syscall.SYS_LISTEN:   onStream(sysListen),
	syscall.SYS_ACCEPT4:  onStream(sysAccept4),
	syscall.SYS_SHUTDOWN: onStream(sysShutdown),
})

type phase uint8

const (
	unconnected phase = iota
	listening
	connecting
	established
	broken
)

type streamSocket struct {
	endpoint
	phase   phase
	id      int64
	backlog []*streamSocket

	received     bytes.Buffer
	unreported   int  // bytes that have been read since the last Window
	unread       int  // by the other end, as far as is known
	peerFinished bool // no more will be received
	finished     bool // no more will be sent
	keepAlive    [3]int64
}

var (
	// connections has this machine's ends. It gives even numbers to those that it dials, and the simulator odd ones to the rest.
	connections = map[int64]*streamSocket{}
	lastDialled int64
	// shortReadOdds is one in how many reads returns only a part of what has come, or zero for none.
	shortReadOdds int
)

func drawNetworkHabits() {
	odds := [...]int{0, 16, 16, 2}
	shortReadOdds = odds[dice.IntN(len(odds))]
	lastPort = uint16(dice.IntN(ephemeralCount))
}

func onStream(h func(*streamSocket, call) (int, errno)) handler {
	return onSocket(func(s socket, c call) (int, errno) {
		stream, ok := s.(*streamSocket)
		if !ok {
			return 0, syscall.EOPNOTSUPP
		}
		return h(stream, c)
	})
}

func sysListen(s *streamSocket, _ call) (int, errno) {
	if s.phase > listening {
		return 0, syscall.EINVAL
	}
	s.phase = listening
	if !s.bound {
		return 0, bind(s, 0)
	}
	return 0, 0
}

func sysAccept4(s *streamSocket, c call) (int, errno) {
	for o := descriptors[c.int(0)].opening; s.phase == listening && len(s.backlog) == 0; {
		if !o.retries(syscall.EAGAIN, reading) {
			return 0, syscall.EAGAIN
		}
	}
	if s.phase != listening {
		return 0, syscall.EINVAL
	}
	accepted := s.backlog[0]
	s.backlog = s.backlog[1:]
	s.putAddress(accepted.remote, c.pointer(1), arg[uint32](c, 2))
	return install(accepted, syscall.O_RDWR|c.int(3)&syscall.SOCK_NONBLOCK)
}

func (s *streamSocket) connect(wanted frame.Address) errno {
	switch s.phase {
	case unconnected:
	case connecting:
		return syscall.EALREADY
	default:
		return syscall.EISCONN
	}
	from, to, e := route(s, wanted)
	if e != 0 {
		return e
	}
	lastDialled += 2
	s.id, s.phase = lastDialled, connecting
	s.local, s.remote = from, to
	connections[s.id] = s
	send(frame.Frame{Kind: frame.Dial, ID: s.id, A: int64(from), B: int64(to)})
	return syscall.EINPROGRESS
}

func (s *streamSocket) read(buffer []byte) (int, errno) {
	n, _, e := s.receive(buffer, false)
	return n, e
}

func (s *streamSocket) receive(buffer []byte, peek bool) (int, frame.Address, errno) {
	n := min(len(buffer), s.received.Len())
	switch {
	case n > 0:
	case s.peerFinished || len(buffer) == 0:
		return 0, 0, 0
	case s.phase == broken:
		return 0, 0, s.takeFailure()
	case s.phase < connecting:
		return 0, 0, syscall.ENOTCONN
	default:
		return 0, 0, syscall.EAGAIN
	}
	if peek {
		return copy(buffer, s.received.Bytes()), 0, 0
	}
	if shortReadOdds != 0 && dice.IntN(shortReadOdds) == 0 {
		n = 1 + dice.IntN(n)
	}
	s.unreported += copy(buffer, s.received.Next(n))
	if s.unreported >= frame.WindowStep && s.phase == established {
		send(frame.Frame{Kind: frame.Window, ID: s.id, A: int64(s.unreported)})
		s.unreported = 0
	}
	return n, 0, 0
}

func (s *streamSocket) sendTo(data []byte, _ frame.Address) (int, errno) { return s.write(data) }

func (s *streamSocket) write(data []byte) (int, errno) {
	n := min(len(data), frame.WindowSize-s.unread)
	switch {
	case s.phase == connecting:
		return 0, syscall.EAGAIN
	case s.phase != established || s.finished:
		return 0, cmp.Or(s.takeFailure(), syscall.EPIPE)
	case len(data) == 0:
		return 0, 0
	case n == 0:
		return 0, syscall.EAGAIN
	}
	s.unread += n
	send(frame.Frame{Kind: frame.Data, ID: s.id, Data: data[:n]})
	return n, 0
}

func sysShutdown(s *streamSocket, c call) (int, errno) {
	if s.phase != established {
		return 0, syscall.ENOTCONN
	}
	how := c.int(1)
	if how != syscall.SHUT_WR {
		s.peerFinished = true
	}
	if how != syscall.SHUT_RD && !s.finished {
		s.finished = true
		send(frame.Frame{Kind: frame.Finish, ID: s.id})
	}
	s.wakeAll()
	return 0, 0
}

var lingerOption = option{syscall.SOL_SOCKET, syscall.SO_LINGER}

func (s *streamSocket) close() {
	unbind(s)
	delete(connections, s.id)
	for _, waiting := range s.backlog {
		waiting.abort()
	}
	switch {
	case s.phase == connecting, s.received.Len() > 0, s.options[lingerOption] != 0:
		s.abort()
	case s.phase == established:
		send(frame.Frame{Kind: frame.Finish, ID: s.id, A: 1})
	}
	s.phase = broken
}

func (s *streamSocket) abort() {
	delete(connections, s.id)
	if s.phase == connecting || s.phase == established {
		send(frame.Frame{Kind: frame.Reset, ID: s.id})
	}
}

// tellKeepAlive tells the simulator when a silent connection is to be given up, if that has changed.
func (s *streamSocket) tellKeepAlive() {
	const userTimeout = 18
	setting := func(name int, usual int32) int64 {
		return int64(cmp.Or(s.options[option{syscall.IPPROTO_TCP, name}], usual))
	}
	times := [3]int64{2: setting(userTimeout, 0) * 1e6}
	if s.options[option{syscall.SOL_SOCKET, syscall.SO_KEEPALIVE}] != 0 {
		times[0] = setting(syscall.TCP_KEEPIDLE, 7200) * 1e9
		times[1] = setting(syscall.TCP_KEEPINTVL, 75) * setting(syscall.TCP_KEEPCNT, 9) * 1e9
	}
	if times != s.keepAlive && s.phase == established {
		s.keepAlive = times
		emit(frame.Frame{Kind: frame.KeepAlive, ID: s.id, A: times[0], B: times[1], C: times[2]})
	}
}

func receiveSegment(f *frame.Frame) {
	s := connections[f.ID]
	switch {
	case f.Kind == frame.Dial:
		answer(f.ID, frame.Address(f.A), frame.Address(f.B))
		return
	case s == nil:
		return
	}
	switch f.Kind {
	case frame.Accept:
		s.phase = established
		s.tellKeepAlive()
		s.writers.wake()
	case frame.Data:
		s.received.Write(f.Data)
		s.readers.wake()
	case frame.Window:
		s.unread -= int(f.A)
		s.writers.wake()
	case frame.Finish:
		s.peerFinished = true
		s.readers.wake()
	case frame.Reset:
		s.breakOff(f.A != 0)
	}
}

func answer(id int64, from, to frame.Address) {
	listener, _ := socketAt(syscall.SOCK_STREAM, from, to).(*streamSocket)
	if listener == nil || listener.phase != listening {
		emit(frame.Frame{Kind: frame.Reset, ID: id})
		return
	}
	base := endpoint{family: listener.family, kind: listener.kind, local: to, remote: from}
	s := &streamSocket{endpoint: base, phase: established, id: id}
	connections[id] = s
	listener.backlog = append(listener.backlog, s)
	listener.readers.wake()
	emit(frame.Frame{Kind: frame.Accept, ID: id})
}

func (s *streamSocket) breakOff(timedOut bool) {
	switch {
	case timedOut:
		s.failure = syscall.ETIMEDOUT
	case s.phase == connecting:
		s.failure = syscall.ECONNREFUSED
	case s.peerFinished:
		s.failure = syscall.EPIPE
	default:
		s.failure = syscall.ECONNRESET
	}
	s.phase = broken
	delete(connections, s.id)
	s.wakeAll()
}
