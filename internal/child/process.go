package child

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/seedfile"
	"github.com/quorumsim/quorumsim/internal/watchdog"
)

// A Process is a child that is started when it is first needed, and again after it has died.
// Its zero value is ready for use, by one goroutine at a time.
type Process[Request, Response any] struct {
	Stdout io.Writer
	// CPU is the processor time of the children that have ended.
	CPU time.Duration

	command  *exec.Cmd
	input    io.WriteCloser
	output   *bufio.Reader
	seedPath string
}

// Died is the error for a child that ended while it ran nodes.
type Died struct {
	Seed   uint64
	Alarm  *watchdog.Alarm // if its watchdog ended it
	Status string          // such as "exit status 1"
	Output string          // the end of what it printed
}

func (d *Died) Error() string { return "a worker died: " + d.Status }

const keptOutput = 64 << 10

func (p *Process[Request, Response]) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	file, err := os.CreateTemp("", "quorumsim-seed-")
	if err != nil {
		return err
	}
	p.seedPath = file.Name()
	command := exec.Command(self)
	// A child runs one simulation at a time; more threads would only spend processor time on waking each other.
	command.Env = append(os.Environ(), seedFileVariable+"="+p.seedPath, "GOMAXPROCS=1")
	command.Stdout = p.Stdout
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StderrPipe()
	if err := errors.Join(file.Close(), inputErr, outputErr, command.Start()); err != nil {
		return fmt.Errorf("cannot start a worker: %w", errors.Join(err, os.Remove(p.seedPath)))
	}
	p.command, p.input, p.output = command, input, bufio.NewReaderSize(output, keptOutput)
	return nil
}

// Call has the child handle a request. If the context is done first, it kills the child.
func (p *Process[Request, Response]) Call(ctx context.Context, request *Request) (*Response, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if p.command == nil {
		if err := p.start(); err != nil {
			return nil, err
		}
	}
	process := p.command.Process
	spare := context.AfterFunc(ctx, func() { _ = process.Kill() })
	_ = json.NewEncoder(p.input).Encode(request) // If the child is dead, reading says so.
	answer, printed := p.read()
	switch {
	case !spare():
		p.Close()
		return nil, ctx.Err()
	case answer.Response != nil:
		return answer.Response, nil
	case answer.Error != "":
		return nil, errors.New(answer.Error)
	}
	seed, held := seedfile.Read(p.seedPath)
	command := p.command
	p.Close()
	if !held {
		return nil, fmt.Errorf("a worker ended before it ran anything (%s): %s", command.ProcessState, strings.TrimSpace(printed))
	}
	return nil, &Died{seed, answer.Alarm, command.ProcessState.String(), printed}
}

// read returns the child's next frame, or an empty one if it has ended, and the end of what it printed before.
func (p *Process[Request, Response]) read() (answer frame[Response], printed string) {
	var tail []byte
	for {
		line, err := p.output.ReadSlice('\n')
		if data, ok := bytes.CutPrefix(line, []byte(frameMark)); ok {
			data = bytes.Clone(data)
			if errors.Is(err, bufio.ErrBufferFull) {
				rest, _ := p.output.ReadBytes('\n')
				data = append(data, rest...)
			}
			_ = json.Unmarshal(data, &answer) // A frame that a death cut short is no answer.
			return answer, string(tail)
		}
		if tail = append(tail, line...); len(tail) > 2*keptOutput {
			tail = tail[:copy(tail, tail[len(tail)-keptOutput:])]
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return answer, string(tail)
		}
	}
}

// Close ends the child, if there is one, and waits for it.
func (p *Process[Request, Response]) Close() {
	if p.command == nil {
		return
	}
	_ = p.input.Close()
	_, _ = io.Copy(io.Discard, p.output)
	_ = p.command.Wait() // How it ended is in its state.
	p.CPU += p.command.ProcessState.UserTime() + p.command.ProcessState.SystemTime()
	_ = os.Remove(p.seedPath)
	p.command = nil
}
