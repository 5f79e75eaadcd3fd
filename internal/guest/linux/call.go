//go:build linux && (amd64 || arm64)

package linux

import (
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unsafe"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
)

type errno = syscall.Errno

// A call is the arguments of a system call. It is passed by value, and so stays on the stack,
// where the runtime keeps its pointers right.
type call struct {
	trap    uintptr
	values  [6]uintptr
	onStack [6]unsafe.Pointer
}

// A handler carries out one kind of call.
type handler func(call) (int, errno)

// handlers has every call that is simulated, by its number. Each file adds its own.
var handlers [512]handler

func handle(some map[uintptr]handler) struct{} { //nolint:unparam // With a result it can stand in a declaration.
	for trap, h := range some {
		handlers[trap] = h
	}
	return struct{}{}
}

func succeed(call) (int, errno) { return 0, 0 }

func returns(result int) handler { return func(call) (int, errno) { return result, 0 } }

func fails(e errno) handler { return func(call) (int, errno) { return 0, e } }

// Syscall refuses what it does not know, so nothing reaches Linux by oversight.
func (kernel) Syscall(trap uintptr, values [6]uintptr, onStack [6]unsafe.Pointer) int {
	h := unknown
	if trap < uintptr(len(handlers)) && handlers[trap] != nil {
		h = handlers[trap]
	}
	result, e := h(call{trap, values, onStack})
	if e != 0 {
		return -int(e)
	}
	return result
}

// unknown ends the run, unless the target has said that the program can do without the call.
func unknown(c call) (int, errno) { return unknownUse(c, "") }

// unknownUse is for a call of which only other uses are simulated.
func unknownUse(c call, use string) (int, errno) {
	awaitBoot()
	name := strconv.Itoa(int(c.trap))
	if _, rest, found := strings.Cut(callNames, "\n"+name+" "); found {
		name, _, _ = strings.Cut(rest, "\n")
	}
	if !slices.Contains(refused, name) {
		unsimulated(strings.TrimSpace("the system call " + name + " " + use))
	}
	return 0, syscall.ENOSYS
}

// unsimulated tells the simulator that the program needs something that this kernel lacks, and does not return.
func unsimulated(what string) {
	stack := make([]byte, 16<<10)
	output.Put(&frame.Frame{Kind: frame.Unsimulated, Name: what, Data: stack[:runtime.Stack(stack, false)]})
	exit(0)
}

func (c call) int(i int) int { return int(int32(c.values[i])) }

func (c call) long(i int) int64 { return int64(c.values[i]) }

func (c call) pointer(i int) unsafe.Pointer { return unsafe.Add(c.onStack[i], c.values[i]) }

// bytes returns the buffer that one argument points to and the next has the length of.
func (c call) bytes(i int) []byte { return bytesAt(c.pointer(i), c.long(i+1)) }

func bytesAt(p unsafe.Pointer, length int64) []byte {
	if p == nil || length <= 0 {
		return nil
	}
	return unsafe.Slice((*byte)(p), length)
}

func (c call) string(i int) string {
	p, length := c.pointer(i), int64(0)
	for p != nil && *(*byte)(unsafe.Add(p, length)) != 0 {
		length++
	}
	return string(bytesAt(p, length))
}

// arg returns an argument that points to a T, or is nil.
func arg[T any](c call, i int) *T { return (*T)(c.pointer(i)) }

// vectors returns the buffers of an array of iovecs.
func vectors(first *syscall.Iovec, count int64) []syscall.Iovec {
	if first == nil {
		return nil
	}
	return unsafe.Slice(first, count)
}

func gather(buffers []syscall.Iovec) (data []byte) {
	for _, b := range buffers {
		data = append(data, bytesAt(unsafe.Pointer(b.Base), int64(b.Len))...)
	}
	return data
}

func room(buffers []syscall.Iovec) []byte {
	var length uint64
	for _, b := range buffers {
		length += b.Len
	}
	return make([]byte, length)
}

func scatter(buffers []syscall.Iovec, data []byte) {
	for _, b := range buffers {
		data = data[copy(bytesAt(unsafe.Pointer(b.Base), int64(b.Len)), data):]
	}
}
