//go:build linux && (amd64 || arm64)

package linux

import (
	"bytes"
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

// Pipes, and the standard streams.

var _ = handle(map[uintptr]handler{syscall.SYS_PIPE2: sysPipe2})

const (
	pipeSize = 64 << 10
	// A write of up to atomicWrite bytes is never split.
	atomicWrite = 4096
)

type pipe struct {
	queues
	data                   bytes.Buffer
	taken                  int64 // bytes so far
	readClosed, sendClosed bool
}

func (p *pipe) put(data []byte) {
	p.data.Write(data)
	p.readers.wake()
}

func (p *pipe) read(buffer []byte) (int, errno) {
	if p.data.Len() == 0 && !p.sendClosed && len(buffer) > 0 {
		return 0, syscall.EAGAIN
	}
	p.writers.wake()
	n := copy(buffer, p.data.Next(len(buffer)))
	p.taken += int64(n)
	return n, 0
}

func (p *pipe) write(data []byte) (int, errno) {
	n := min(len(data), pipeSize-p.data.Len())
	switch {
	case p.readClosed:
		return 0, syscall.EPIPE
	case n < min(len(data), atomicWrite):
		return 0, syscall.EAGAIN
	}
	p.put(data[:n])
	return n, 0
}

// isAwaited reports whether a goroutine waits to read.
func (p *pipe) isAwaited() bool { return len(p.readers.parked) > 0 }

type (
	readEnd  struct{ *pipe }
	writeEnd struct{ *pipe }
)

func (p readEnd) close() {
	p.readClosed = true
	p.wakeAll()
}

func (p writeEnd) close() {
	p.sendClosed = true
	p.wakeAll()
}

func sysPipe2(c call) (int, errno) {
	p, nonblocking := new(pipe), c.int(1)&syscall.O_NONBLOCK
	r, e := install(readEnd{p}, syscall.O_RDONLY|nonblocking)
	if e != 0 {
		return 0, e
	}
	w, e := install(writeEnd{p}, syscall.O_WRONLY|nonblocking)
	if e != 0 {
		_ = closeFD(r)
		return 0, e
	}
	*arg[[2]int32](c, 0) = [2]int32{int32(r), int32(w)}
	return 0, 0
}

var stdin pipe

// A terminal is standard output or standard error.
type terminal struct{ stream int64 }

func (*terminal) read([]byte) (int, errno) { return 0, 0 }
func (*terminal) close()                   {}

func (t *terminal) write(data []byte) (int, errno) {
	send(frame.Frame{Kind: frame.Output, ID: t.stream, Data: data})
	return len(data), 0
}

func openStandardStreams() {
	_, _ = install(readEnd{&stdin}, syscall.O_RDONLY)
	_, _ = install(&terminal{frame.Stdout}, syscall.O_WRONLY)
	_, _ = install(&terminal{frame.Stderr}, syscall.O_WRONLY)
}
