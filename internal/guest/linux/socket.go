//go:build linux && (amd64 || arm64)

package linux

import (
	"encoding/binary"
	"syscall"
	"unsafe"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

// The calls on sockets, and their addresses. The machine has IPv4 only.

var _ = handle(map[uintptr]handler{
	syscall.SYS_SOCKET:      sysSocket,
	syscall.SYS_BIND:        onSocket(sysBind),
	syscall.SYS_CONNECT:     onSocket(sysConnect),
	syscall.SYS_GETSOCKNAME: onSocket(sysGetsockname),
	syscall.SYS_GETPEERNAME: onSocket(sysGetpeername),
	syscall.SYS_SETSOCKOPT:  onSocket(sysSetsockopt),
	syscall.SYS_GETSOCKOPT:  onSocket(sysGetsockopt),
	syscall.SYS_SENDTO:      onSocket(sysSendto),
	syscall.SYS_SENDMSG:     onSocket(sysSendmsg),
	syscall.SYS_RECVFROM:    onSocket(sysRecvfrom),
	syscall.SYS_RECVMSG:     onSocket(sysRecvmsg),
})

type socket interface {
	object
	pollable
	state() *endpoint
	connect(to frame.Address) errno
	// sendTo is write if the address is zero.
	sendTo(data []byte, to frame.Address) (int, errno)
	// receive returns the whole length of a datagram, even if the buffer is shorter.
	receive(buffer []byte, peek bool) (n int, from frame.Address, e errno)
}

// An endpoint is what every socket has.
type endpoint struct {
	queues
	family, kind  int
	local, remote frame.Address
	bound         bool  // it holds its port
	failure       errno // for the next call to report
	options       map[option]int32
}

type option struct{ level, name int }

func (s *endpoint) state() *endpoint { return s }

func (s *endpoint) takeFailure() errno {
	e := s.failure
	s.failure = 0
	return e
}

func onSocket(h func(socket, call) (int, errno)) handler {
	return func(c call) (int, errno) {
		s, e := objectOf[socket](c.int(0), syscall.ENOTSOCK)
		if e != 0 {
			return 0, e
		}
		return h(s, c)
	}
}

func sysSocket(c call) (int, errno) {
	const kindMask = 0xf
	awaitBoot()
	base := endpoint{family: c.int(0), kind: c.int(1) & kindMask}
	flags := syscall.O_RDWR | c.int(1)&syscall.SOCK_NONBLOCK
	switch protocol := c.int(2); {
	case base.family == syscall.AF_INET6:
		return 0, syscall.EAFNOSUPPORT
	case base.family == syscall.AF_NETLINK && protocol == syscall.NETLINK_ROUTE:
		return install(&routeSocket{datagramSocket{endpoint: base}}, flags)
	case base.family == syscall.AF_UNIX && base.kind == syscall.SOCK_STREAM:
		return install(&streamSocket{endpoint: base}, flags)
	case base.family != syscall.AF_INET || base.kind != syscall.SOCK_STREAM && base.kind != syscall.SOCK_DGRAM:
		return unknownUse(c, "other than for TCP, UDP or a Unix stream")
	case protocol != 0 && protocol != syscall.IPPROTO_TCP && protocol != syscall.IPPROTO_UDP:
		return 0, syscall.EPROTONOSUPPORT
	case base.kind == syscall.SOCK_DGRAM:
		return install(&datagramSocket{endpoint: base}, flags)
	}
	return install(&streamSocket{endpoint: base}, flags)
}

// The layout of a sockaddr_in.
const (
	portOffset = 2
	ipOffset   = 4
)

func parseAddress(raw []byte) (frame.Address, errno) {
	if len(raw) < syscall.SizeofSockaddrInet4 || binary.LittleEndian.Uint16(raw) != syscall.AF_INET {
		return 0, syscall.EAFNOSUPPORT
	}
	return frame.IP(binary.BigEndian.Uint32(raw[ipOffset:])).At(binary.BigEndian.Uint16(raw[portOffset:])), 0
}

// putAddress fills in a sockaddr and its length, if the caller wants them.
func (s *endpoint) putAddress(a frame.Address, to unsafe.Pointer, length *uint32) {
	if to == nil {
		return
	}
	raw := binary.LittleEndian.AppendUint16(nil, uint16(s.family))
	switch s.family {
	case syscall.AF_INET:
		raw = binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint16(raw, a.Port()), uint32(a.IP()))
		raw = append(raw, make([]byte, syscall.SizeofSockaddrInet4-len(raw))...)
	case syscall.AF_UNIX:
		raw = append(raw, unixNames[a]...)
	default:
		raw = append(raw, make([]byte, syscall.SizeofSockaddrNetlink-len(raw))...)
	}
	copy(bytesAt(to, int64(*length)), raw)
	*length = uint32(len(raw))
}

func sysBind(s socket, c call) (int, errno) {
	switch s.state().family {
	case syscall.AF_NETLINK:
		return 0, 0
	case syscall.AF_UNIX:
		return 0, bindUnix(s, c.bytes(1))
	}
	a, e := parseAddress(c.bytes(1))
	if e != 0 {
		return 0, e
	}
	return 0, bind(s, a)
}

func sysConnect(s socket, c call) (int, errno) {
	parse := parseAddress
	if s.state().family == syscall.AF_UNIX {
		parse = findUnix
	}
	to, e := parse(c.bytes(1))
	if e != 0 {
		return 0, e
	}
	e = s.connect(to)
	if e != syscall.EINPROGRESS || descriptors[c.int(0)].flags&syscall.O_NONBLOCK != 0 {
		return 0, e
	}
	s.queue(writing).wait()
	return 0, s.state().takeFailure()
}

func sysGetsockname(s socket, c call) (int, errno) {
	s.state().putAddress(s.state().local, c.pointer(1), arg[uint32](c, 2))
	return 0, 0
}

func sysGetpeername(s socket, c call) (int, errno) {
	if stream, ok := s.(*streamSocket); s.state().remote == 0 || ok && stream.phase != established {
		return 0, syscall.ENOTCONN
	}
	s.state().putAddress(s.state().remote, c.pointer(1), arg[uint32](c, 2))
	return 0, 0
}

func sysSetsockopt(s socket, c call) (int, errno) {
	o, value, state := option{c.int(1), c.int(2)}, c.bytes(3), s.state()
	if o == (option{syscall.IPPROTO_IP, syscall.IP_ADD_MEMBERSHIP}) {
		return unknownUse(c, "to join a multicast group")
	}
	if state.options == nil {
		state.options = map[option]int32{}
	}
	switch {
	case o == lingerOption && len(value) >= syscall.SizeofLinger:
		linger := arg[syscall.Linger](c, 3)
		state.options[o] = int32(frame.Flag(linger.Onoff != 0 && linger.Linger == 0))
	case len(value) >= 4:
		state.options[o] = *arg[int32](c, 3)
	}
	if stream, ok := s.(*streamSocket); ok {
		stream.tellKeepAlive()
	}
	return 0, 0
}

func sysGetsockopt(s socket, c call) (int, errno) {
	o, state := option{c.int(1), c.int(2)}, s.state()
	value := state.options[o]
	switch o {
	case option{syscall.SOL_SOCKET, syscall.SO_ERROR}:
		value = int32(state.takeFailure())
	case option{syscall.SOL_SOCKET, syscall.SO_TYPE}:
		value = int32(state.kind)
	case option{syscall.SOL_SOCKET, syscall.SO_RCVBUF}, option{syscall.SOL_SOCKET, syscall.SO_SNDBUF}:
		value = frame.WindowSize
	}
	result := bytesAt(c.pointer(3), int64(*arg[uint32](c, 4)))
	clear(result)
	copy(result, binary.LittleEndian.AppendUint32(nil, uint32(value)))
	return 0, 0
}

func sendTo(s socket, fd int, data, address []byte) (n int, e errno) {
	var to frame.Address
	if len(address) > 0 && s.state().family == syscall.AF_INET {
		to, e = parseAddress(address)
	}
	if e != 0 {
		return 0, e
	}
	return descriptors[fd].writeAll(data, to)
}

func sysSendto(s socket, c call) (int, errno) { return sendTo(s, c.int(0), c.bytes(1), c.bytes(4)) }

func sysSendmsg(s socket, c call) (int, errno) {
	m := arg[syscall.Msghdr](c, 1)
	return sendTo(s, c.int(0), gather(vectors(m.Iov, int64(m.Iovlen))), bytesAt(unsafe.Pointer(m.Name), int64(m.Namelen)))
}

func receive(s socket, fd int, buffer []byte, flags int) (int, frame.Address, errno) {
	for o := descriptors[fd].opening; ; {
		n, from, e := s.receive(buffer, flags&syscall.MSG_PEEK != 0)
		if flags&syscall.MSG_DONTWAIT != 0 || !o.retries(e, reading) {
			return n, from, e
		}
	}
}

func sysRecvfrom(s socket, c call) (int, errno) {
	n, from, e := receive(s, c.int(0), c.bytes(1), c.int(3))
	if e == 0 {
		s.state().putAddress(from, c.pointer(4), arg[uint32](c, 5))
	}
	return min(n, len(c.bytes(1))), e
}

func sysRecvmsg(s socket, c call) (int, errno) {
	m := arg[syscall.Msghdr](c, 1)
	buffers := vectors(m.Iov, int64(m.Iovlen))
	data := room(buffers)
	n, from, e := receive(s, c.int(0), data, c.int(2))
	if e != 0 {
		return 0, e
	}
	s.state().putAddress(from, unsafe.Pointer(m.Name), &m.Namelen)
	m.Controllen, m.Flags = 0, 0
	if n > len(data) {
		n, m.Flags = len(data), syscall.MSG_TRUNC
	}
	scatter(buffers, data[:n])
	return n, 0
}
