//go:build linux && (amd64 || arm64)

package process

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/quorumsim/quorumsim/internal/base/cputime"
	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/internal/worker/watchdog"
)

// A template is a process that has run a program's initialisers. It has one copy at a time, which takes over
// its pipes and its buffers.
type template struct {
	spec       Spec
	usesOrigin bool
	command    *exec.Cmd
	exit       *Exit    // once it has ended
	stderr     *os.File // what the runtime prints before the simulated kernel is initialised

	to, from      int // pipes
	memory        []byte
	input, output frame.Buffer
	highWater     int // of the buffers
	charged       time.Duration
}

func newTemplate(spec Spec) (*template, error) {
	limits, err := watchdog.FromEnvironment()
	if err != nil {
		return nil, err
	}
	t := &template{spec: spec, to: -1, from: -1}
	theirs, err := t.connect()
	if err == nil {
		t.command = &exec.Cmd{
			Path: spec.Path, Args: spec.Args, Env: spec.Env, Dir: "/", Stderr: t.stderr, ExtraFiles: theirs,
			// In a group of its own it gets no signal from the terminal.
			SysProcAttr: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true},
		}
		started := make(chan error)
		parent() <- func() { started <- t.command.Start() }
		err = <-started
	}
	for _, file := range theirs {
		_ = file.Close() // The process has its own.
	}
	if err != nil {
		t.disconnect()
		return nil, fmt.Errorf("cannot start %s: %w", spec.Args[0], err)
	}
	var settings []byte
	for _, word := range []uint64{spec.Seed, uint64(spec.Date), uint64(limits.Patience), limits.MemoryMB << 20} {
		settings = binary.LittleEndian.AppendUint64(settings, word)
	}
	transfer(syscall.SYS_WRITE, t.to, settings)
	t.await()
	for f := range t.output.All {
		t.usesOrigin = t.usesOrigin || f.Kind == frame.Ready && f.A != 0
	}
	return t, nil
}

// parent runs functions on a thread that never ends. Linux sends Pdeathsig when the thread that started a process does.
var parent = sync.OnceValue(func() chan<- func() {
	jobs := make(chan func())
	go func() {
		runtime.LockOSThread()
		for job := range jobs {
			job()
		}
	}()
	return jobs
})

// connect makes the pipes and the shared memory, and returns the files that the process is to start with.
func (t *template) connect() (theirs []*os.File, err error) {
	var down, up [2]int
	if err := syscall.Pipe2(down[:], syscall.O_CLOEXEC); err != nil {
		return nil, err
	}
	t.to = down[1]
	theirs = append(theirs, os.NewFile(uintptr(down[0]), "from the simulator"))
	if err := syscall.Pipe2(up[:], syscall.O_CLOEXEC); err != nil {
		return theirs, err
	}
	t.from = up[0]
	theirs = append(theirs, os.NewFile(uintptr(up[1]), "to the simulator"))

	t.stderr, err = fileInMemory()
	if err != nil {
		return theirs, err
	}
	shared, err := fileInMemory()
	if err != nil {
		return theirs, err
	}
	theirs = append(theirs, shared)
	if err := shared.Truncate(2 * frame.BufferSize); err != nil {
		return theirs, err
	}
	t.memory, err = syscall.Mmap(int(shared.Fd()), 0, 2*frame.BufferSize, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err == nil {
		t.input, t.output = t.memory[:frame.BufferSize], t.memory[frame.BufferSize:]
	}
	return theirs, err
}

func fileInMemory() (*os.File, error) {
	fd, err := unix.MemfdCreate("quorumsim", unix.MFD_CLOEXEC)
	return os.NewFile(uintptr(fd), "memory"), err
}

// disconnect frees what connect has made, even if that failed halfway.
func (t *template) disconnect() {
	_ = errors.Join(syscall.Close(t.to), syscall.Close(t.from), syscall.Munmap(t.memory), t.stderr.Close())
}

func (t *template) ring(bell frame.Bell) { transfer(syscall.SYS_WRITE, t.to, []byte{bell}) }

// await returns the next bell. If the template has ended it returns zero, and exit says how.
func (t *template) await() frame.Bell {
	var bell [1]byte
	if !transfer(syscall.SYS_READ, t.from, bell[:]) {
		t.reap()
	}
	return bell[0]
}

// transfer reads or writes a few bytes of a pipe. It blocks without telling Go's scheduler, which would wake
// another thread each time. The program has a watchdog of its own, so that the wait does end.
func transfer(trap uintptr, fd int, data []byte) (done bool) {
	for {
		n, _, errno := syscall.RawSyscall(trap, uintptr(fd), uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)))
		if errno != syscall.EINTR {
			return errno == 0 && n > 0
		}
	}
}

func (t *template) reap() {
	_ = t.command.Wait() // How it ended is in its state.
	state := t.command.ProcessState
	t.exit = exitOf(state.Sys().(syscall.WaitStatus))
	t.charge(state.UserTime() + state.SystemTime())
	printed, _ := io.ReadAll(io.NewSectionReader(t.stderr, 0, 64<<10)) // At worst the failure has no words.
	t.output.Put(&frame.Frame{Kind: frame.Output, ID: frame.Runtime, Data: printed})
}

// charge takes note of the processor time that the template and its copies have used so far.
func (t *template) charge(total time.Duration) {
	cputime.Charge(max(total-t.charged, 0))
	t.charged = max(t.charged, total)
}

// end is for a template that has no copy.
func (t *template) end() {
	if t.exit == nil {
		t.ring(frame.Die)
		t.reap()
	}
	t.disconnect()
}
