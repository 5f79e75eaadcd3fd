//go:build linux && (amd64 || arm64)

package linux

import (
	"slices"
	"strings"
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

// Which socket holds which port, and how an address is reached.

type port struct {
	kind   int
	number uint16
}

var (
	ports    = map[port][]socket{}
	lastPort uint16
)

const firstEphemeral, ephemeralCount = 32768, 28232

func bind(s socket, a frame.Address) errno {
	state := s.state()
	switch ip := a.IP(); {
	case state.bound:
		return syscall.EINVAL
	case ip != 0 && ip != ownIP && !ip.IsLoopback():
		return syscall.EADDRNOTAVAIL
	case a.Port() == 0:
		a = ip.At(freePort(state.kind))
	case slices.ContainsFunc(ports[port{state.kind, a.Port()}], func(other socket) bool { return other.state().excludes(state, a) }):
		return syscall.EADDRINUSE
	}
	if a.Port() == 0 {
		return syscall.EADDRNOTAVAIL
	}
	p := port{state.kind, a.Port()}
	ports[p] = append(ports[p], s)
	state.local, state.bound = a, true
	return 0
}

// excludes reports whether a socket keeps another from an address with its port.
func (s *endpoint) excludes(other *endpoint, a frame.Address) bool {
	const reusePort = 15
	shares := option{syscall.SOL_SOCKET, reusePort}
	return clash(s.local, a) && (s.options[shares] == 0 || other.options[shares] == 0)
}

func clash(a, b frame.Address) bool { return a == b || a.IP() == 0 || b.IP() == 0 }

// freePort returns zero if there is none.
func freePort(kind int) uint16 {
	for range ephemeralCount {
		lastPort = (lastPort + 1) % ephemeralCount
		if ports[port{kind, firstEphemeral + lastPort}] == nil {
			return firstEphemeral + lastPort
		}
	}
	return 0
}

func unbind(s socket) {
	state := s.state()
	if !state.bound {
		return
	}
	p := port{state.kind, state.local.Port()}
	ports[p] = slices.DeleteFunc(ports[p], func(other socket) bool { return other == s })
	if len(ports[p]) == 0 {
		delete(ports, p)
	}
}

// socketAt returns the socket that what is sent from one address to another is for, or nil.
func socketAt(kind int, from, to frame.Address) socket {
	for _, s := range ports[port{kind, to.Port()}] {
		if state := s.state(); clash(state.local, to) && (state.remote == 0 || state.remote == from) {
			return s
		}
	}
	return nil
}

// route binds a socket if need be, and returns the two addresses of what it sends to a third.
func route(s socket, wanted frame.Address) (from, to frame.Address, e errno) {
	to = wanted
	source := ownIP
	if to.IP() == 0 {
		to = frame.Loopback.At(to.Port())
	}
	switch {
	case to.IP().IsLoopback():
		source = frame.Loopback
	case to.IP().Host() == 0:
		return 0, 0, syscall.ENETUNREACH
	}
	state := s.state()
	if !state.bound {
		e = bind(s, 0)
	}
	if state.local.IP().IsLoopback() && !to.IP().IsLoopback() {
		e = syscall.EINVAL
	}
	if state.local.IP() != 0 {
		source = state.local.IP()
	}
	return source.At(state.local.Port()), to, e
}

// A Unix socket is one of TCP on a loopback address that nothing else uses. Its name stands for its port.

const unixIP = frame.Loopback + 1<<16

var (
	unixNames = map[frame.Address]string{}
	unixFiles = map[*tree.Inode]frame.Address{}
	abstract  = map[string]frame.Address{}
)

func unixName(raw []byte) (name string, isAbstract bool) {
	name = string(raw[min(len(raw), portOffset):])
	if strings.HasPrefix(name, "\x00") {
		return name, true
	}
	name, _, _ = strings.Cut(name, "\x00")
	return name, false
}

func bindUnix(s socket, raw []byte) errno {
	name, isAbstract := unixName(raw)
	if e := bind(s, unixIP.At(0)); e != 0 {
		return e
	}
	address := s.state().local
	unixNames[address] = name
	if isAbstract {
		if socketAt(syscall.SOCK_STREAM, 0, abstract[name]) != nil {
			return syscall.EADDRINUSE
		}
		abstract[name] = address
		return 0
	}
	p, e := new(walk).locate(cwd, name)
	if e != 0 {
		return e
	}
	n, e := create(p, syscall.S_IFSOCK|0o777&^umask, "")
	switch e {
	case 0:
		unixFiles[n] = address
	case syscall.EEXIST:
		return syscall.EADDRINUSE
	}
	return e
}

func findUnix(raw []byte) (frame.Address, errno) {
	name, isAbstract := unixName(raw)
	address := abstract[name]
	if !isAbstract {
		n, e := findByName(name)
		if e != 0 {
			return 0, e
		}
		address = unixFiles[n]
	}
	if address == 0 {
		return 0, syscall.ECONNREFUSED
	}
	return address, 0
}
