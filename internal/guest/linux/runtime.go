//go:build linux && (amd64 || arm64)

package linux

import (
	"runtime"
	"syscall"
	"unsafe"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

// process is what the patched runtime offers. It documents these.
var process interface {
	Run(now int64, turns int) (next int64, busy bool)
	Now() int64
	Date() int64
	SetDate(date int64)
	UsedSettings() bool
	Forked(seed uint64)
	WatchLocks(on bool)

	Self() uintptr
	Park()
	Unpark(goroutine uintptr)
	Sleep(ns int64)
	Disposition(signal uint32) (wanted, ignored bool)
	Linux(trap, a1, a2, a3, a4, a5, a6 uintptr) int
}

func init() {
	patched, ok := any(new(runtime.Frames)).(interface{ InstallSimKernel(kernel any) any })
	if !ok {
		return
	}
	assign(&process, patched.InstallSimKernel(kernel{}))
	mapBuffers()
	openStandardStreams()
}

func assign[T any](to *T, value any) { *to = value.(T) }

// kernel is what the runtime calls. The methods that are not here stand with their subjects.
type kernel struct{}

func (kernel) Main() { awaitBoot() }

func (kernel) Exits() { collectMappedWrites() }

func (kernel) Print(text []byte) {
	output.Put(&frame.Frame{Kind: frame.Output, ID: frame.Runtime, Data: text})
}

func (kernel) Hangs()    { output.Put(&frame.Frame{Kind: frame.Hangs}) }
func (kernel) Outgrows() { output.Put(&frame.Frame{Kind: frame.Outgrows}) }

// onLinux makes a real system call. No argument may point into a stack.
func onLinux(trap uintptr, args ...uintptr) (int, syscall.Errno) {
	var a [6]uintptr
	copy(a[:], args)
	for {
		result := process.Linux(trap, a[0], a[1], a[2], a[3], a[4], a[5])
		switch {
		case result == -int(syscall.EINTR):
		case result < 0:
			return 0, syscall.Errno(-result)
		default:
			return result, 0
		}
	}
}

func addressOf[T any](global *T) uintptr { return uintptr(unsafe.Pointer(global)) }

// memoryAt returns memory that Linux has mapped.
func memoryAt(address, length uintptr) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), length)
}

func exit(status uintptr) { _, _ = onLinux(syscall.SYS_EXIT_GROUP, status) }

// A queue is the goroutines that wait for something to change.
type queue struct {
	parked  []uintptr
	changed bool // since the poller last looked
}

func (q *queue) wait() {
	q.parked = append(q.parked, process.Self())
	process.Park()
}

func (q *queue) wake() {
	for _, goroutine := range q.parked {
		process.Unpark(goroutine)
	}
	q.parked, q.changed = q.parked[:0], true
}
