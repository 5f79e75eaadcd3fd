package child

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/worker/seedfile"
	"github.com/quorumsim/quorumsim/internal/worker/watchdog"
)

// A Process is a child that is started when it is first needed, and again after it has died.
// Its zero value is ready for use, by one goroutine at a time.
type Process[Request, Response any] struct {
	// Stdout takes the child's standard output, and is for a process that has one request to handle:
	// what an earlier child has written of it is not written again.
	Stdout io.Writer
	// Notify, if set, is told each time that a child is killed from outside and its request is made again.
	Notify func(signal string)
	// Introduce, if set, returns what a new child gets in place of its first request.
	Introduce func(*Request) *Request
	// CPU is the processor time of the children that have ended.
	CPU time.Duration

	command  *exec.Cmd
	input    io.WriteCloser
	output   *bufio.Reader
	stdout   resumingWriter
	seedFile *os.File
}

// Died is the error for a child that ended itself while it ran nodes.
type Died struct {
	Seed   uint64
	Fresh  bool            // it had handled no request before
	Alarm  *watchdog.Alarm // if its watchdog ended it
	Status string          // such as "exit status 1"
	Output string          // the end of what it printed
}

func (d *Died) Error() string { return "a worker died: " + d.Status }

func (p *Process[Request, Response]) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	command := exec.Command(self)
	// A child runs one simulation at a time; more threads would only spend processor time on waking each other.
	command.Env = append(os.Environ(), parentVariable+"="+strconv.Itoa(os.Getpid()), "GOMAXPROCS=1")
	if p.Stdout != nil {
		p.stdout.to, p.stdout.offset = p.Stdout, 0
		command.Stdout = &p.stdout
	}
	Tie(command)
	p.seedFile, err = shareFile(command)
	if err != nil {
		return err
	}
	input, inputErr := command.StdinPipe()
	output, outputErr := command.StderrPipe()
	if err := errors.Join(inputErr, outputErr, command.Start()); err != nil {
		dropFile(p.seedFile)
		return err
	}
	p.command, p.input, p.output = command, input, bufio.NewReaderSize(output, keptOutput)
	return nil
}

// Call has a child handle a request. If the context is done first, it kills the child.
//
// The error is a [*Killed] if one child after another was killed from outside. It is a [*Died] if a child ended itself,
// and the response is then its last draft, if it made one.
func (p *Process[Request, Response]) Call(ctx context.Context, request *Request) (*Response, error) {
	notify := func(signal string) {
		if p.Notify != nil && ctx.Err() == nil {
			p.Notify(signal)
		}
	}
	return Persist(notify, func() (*Response, error) { return p.attempt(ctx, request) })
}

func (p *Process[Request, Response]) attempt(ctx context.Context, request *Request) (*Response, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	fresh := p.command == nil
	if fresh {
		if err := p.start(); err != nil {
			return nil, fmt.Errorf("cannot start a worker: %w", err)
		}
	}
	if fresh && p.Introduce != nil {
		request = p.Introduce(request)
	}
	command := p.command
	spare := context.AfterFunc(ctx, func() { _ = command.Process.Kill() })
	_ = json.NewEncoder(p.input).Encode(request) // If the child is dead, reading says so.
	var printed transcript
	var draft *Response
	answer := readFrame[Response](p.output, &printed)
	for answer.Draft != nil {
		draft = answer.Draft
		answer = readFrame[Response](p.output, &printed)
	}
	switch {
	case !spare():
		p.Close()
		return nil, ctx.Err()
	case answer.Response != nil:
		return answer.Response, nil
	case answer.Error != "":
		return nil, errors.New(answer.Error)
	}
	seed, held := seedfile.In(p.seedFile).Seed()
	p.Close()
	signal, output := killedBy(command.ProcessState, string(printed.signal)), string(printed.tail)
	switch {
	case signal != "" && answer.Alarm == nil:
		return draft, &Killed{signal}
	case !held && answer.Alarm == nil:
		return nil, fmt.Errorf("a worker ended before it ran anything (%s): %s", command.ProcessState, strings.TrimSpace(output))
	}
	return draft, &Died{Seed: seed, Fresh: fresh, Alarm: answer.Alarm, Status: command.ProcessState.String(), Output: output}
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
	dropFile(p.seedFile)
	p.command = nil
}
