//go:build linux && (amd64 || arm64)

package linux

import (
	"runtime"
	"slices"
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

var _ = handle(map[uintptr]handler{
	syscall.SYS_READ:  func(c call) (int, errno) { return read(c.int(0), c.bytes(1)) },
	syscall.SYS_WRITE: func(c call) (int, errno) { return write(c.int(0), c.bytes(1)) },
	syscall.SYS_READV: sysReadv,
	syscall.SYS_WRITEV: func(c call) (int, errno) {
		return write(c.int(0), gather(vectors(arg[syscall.Iovec](c, 1), c.long(2))))
	},
	syscall.SYS_CLOSE: func(c call) (int, errno) { return 0, closeFD(c.int(0)) },
	syscall.SYS_DUP:   func(c call) (int, errno) { return duplicate(c.int(0), 0) },
	syscall.SYS_DUP3:  sysDup3,
	syscall.SYS_FCNTL: sysFcntl,
	syscall.SYS_IOCTL: fails(syscall.ENOTTY),

	// Callers fall back on reading and writing.
	syscall.SYS_SENDFILE: fails(syscall.ENOSYS),
	syscall.SYS_SPLICE:   fails(syscall.EINVAL),
	sysCopyFileRange:     fails(syscall.ENOSYS),
})

// An object is what can be open: a file, a device, a socket or an end of a pipe. Its methods never wait for data
// or for room, and return EAGAIN instead.
type object interface {
	read(buffer []byte) (int, errno)
	write(data []byte) (int, errno)
	close()
}

// An opening is an object with its flags. Duplicates of a descriptor share it.
type opening struct {
	object
	flags       int
	descriptors int
}

type descriptor struct {
	*opening
	poll
}

const maxDescriptors = 1 << 16

var (
	descriptors []*descriptor
	lowestFree  int // no descriptor below it is
)

func descriptorOf(fd int) *descriptor {
	if fd < 0 || fd >= len(descriptors) {
		return nil
	}
	return descriptors[fd]
}

// objectOf returns what a descriptor stands for. If that is no T, the error is the one given.
func objectOf[T any](fd int, otherwise errno) (found T, e errno) {
	d := descriptorOf(fd)
	if d == nil {
		return found, syscall.EBADF
	}
	found, ok := d.object.(T)
	if !ok {
		return found, otherwise
	}
	return found, 0
}

func install(o object, flags int) (int, errno) {
	fd, e := installFrom(0, &opening{object: o, flags: flags})
	if e != 0 {
		o.close()
	}
	return fd, e
}

// installFrom gives an opening the lowest free descriptor from one on.
func installFrom(least int, o *opening) (int, errno) {
	for descriptorOf(lowestFree) != nil {
		lowestFree++
	}
	fd := max(least, lowestFree)
	for descriptorOf(fd) != nil {
		fd++
	}
	if fd >= maxDescriptors {
		return 0, syscall.EMFILE
	}
	if missing := fd + 1 - len(descriptors); missing > 0 {
		descriptors = slices.Grow(descriptors, missing)[:fd+1]
	}
	o.descriptors++
	descriptors[fd] = &descriptor{opening: o}
	return fd, 0
}

func closeFD(fd int) errno {
	d := descriptorOf(fd)
	if d == nil {
		return syscall.EBADF
	}
	descriptors[fd], lowestFree = nil, min(lowestFree, fd)
	d.descriptors--
	if d.descriptors == 0 {
		d.close()
	}
	return 0
}

func duplicate(fd, least int) (int, errno) {
	d := descriptorOf(fd)
	if d == nil {
		return 0, syscall.EBADF
	}
	return installFrom(least, d.opening)
}

func sysDup3(c call) (int, errno) {
	old, wanted := c.int(0), c.int(1)
	switch {
	case descriptorOf(old) == nil || wanted < 0:
		return 0, syscall.EBADF
	case old == wanted:
		return wanted, 0
	}
	_ = closeFD(wanted) // It need not be open.
	return duplicate(old, wanted)
}

func sysFcntl(c call) (int, errno) {
	const settable = syscall.O_NONBLOCK | syscall.O_APPEND
	d := descriptorOf(c.int(0))
	if d == nil {
		return 0, syscall.EBADF
	}
	switch command := c.int(1); command {
	case syscall.F_DUPFD, syscall.F_DUPFD_CLOEXEC:
		return duplicate(c.int(0), c.int(2))
	case syscall.F_GETFD, syscall.F_SETFD, syscall.F_SETPIPE_SZ:
		return 0, 0
	case syscall.F_GETFL:
		return d.flags, 0
	case syscall.F_SETFL:
		d.flags = d.flags&^settable | c.int(2)&settable
		return 0, 0
	case syscall.F_GETLK, syscall.F_SETLK, syscall.F_SETLKW, getOpeningLock, setOpeningLock, awaitOpeningLock:
		return 0, lockRange(d.object, command, arg[syscall.Flock_t](c, 2))
	}
	return 0, syscall.EINVAL
}

func (o *opening) reads() bool {
	return o.flags&syscall.O_ACCMODE != syscall.O_WRONLY && o.flags&openPathOnly == 0
}

func (o *opening) writes() bool { return o.flags&syscall.O_ACCMODE != syscall.O_RDONLY }

// retries waits for a change and reports true, if an error only says that a blocking call is not yet due.
func (o *opening) retries(e errno, mode int) bool {
	if e != syscall.EAGAIN || o.flags&syscall.O_NONBLOCK != 0 {
		return false
	}
	o.object.(pollable).queue(mode).wait()
	return true
}

func read(fd int, buffer []byte) (int, errno) {
	d := descriptorOf(fd)
	if d == nil || !d.reads() {
		return 0, syscall.EBADF
	}
	for {
		n, e := d.read(buffer)
		if !d.retries(e, reading) {
			return n, e
		}
	}
}

func sysReadv(c call) (int, errno) {
	buffers := vectors(arg[syscall.Iovec](c, 1), c.long(2))
	data := room(buffers)
	n, e := read(c.int(0), data)
	scatter(buffers, data[:n])
	return n, e
}

func write(fd int, data []byte) (int, errno) {
	d := descriptorOf(fd)
	if d == nil || !d.writes() {
		return 0, syscall.EBADF
	}
	if _, isLog := d.object.(*terminal); !isLog {
		beOvertaken()
	}
	if _, waits := d.object.(pollable); waits {
		return d.writeAll(data, 0)
	}
	return d.write(data)
}

// writeAll is for a pipe or a socket, which may take a part. A blocking call then waits for room for the rest.
func (o *opening) writeAll(data []byte, to frame.Address) (written int, e errno) {
	s, isSocket := o.object.(socket)
	for {
		var n int
		if isSocket {
			n, e = s.sendTo(data[written:], to)
		} else {
			n, e = o.write(data[written:])
		}
		written += n
		switch {
		case e == 0 && written < len(data), o.retries(e, writing):
		case written > 0:
			return written, 0
		default:
			return 0, e
		}
	}
}

// beOvertaken lets the seed choose which goroutine goes on, as a call that takes a while does on a real machine.
func beOvertaken() { runtime.Gosched() }
