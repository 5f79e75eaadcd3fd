package child

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"

	"github.com/quorumsim/quorumsim/internal/worker/garbage"
	"github.com/quorumsim/quorumsim/internal/worker/seedfile"
	"github.com/quorumsim/quorumsim/internal/worker/watchdog"
)

const (
	parentVariable = "QUORUMSIM_CHILD" // holds the parent's process id
	frameMark      = "\x00quorumsim "
	maxStack       = 128 << 20
)

// A frame is a child's answer, or its last words.
type frame[Response any] struct {
	Response *Response
	Draft    *Response // more frames follow
	Error    string
	Alarm    *watchdog.Alarm
}

// Is reports whether this process was started as a child.
func Is() bool { return os.Getenv(parentVariable) != "" }

// Host is what a child's handler can use.
type Host[Response any] struct {
	Stdout io.Writer         // the parent's; what nodes print goes elsewhere
	Hold   func(seed uint64) // notes the seed that is about to run
	Draft  func(*Response)   // sends what is known so far, in case the rest of the work ends the child
}

// Serve answers the parent's requests until it has no more, or is gone, and then calls last and ends the process.
func Serve[Request, Response any](handle func(Host[Response], *Request) (*Response, error), last func()) {
	stderr := os.Stderr
	send := func(f frame[Response]) {
		data, _ := json.Marshal(f) // Responses are plain data.
		fmt.Fprintf(stderr, "\n%s%s\n", frameMark, data)
	}
	// The parent decides what an interruption means.
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	parent, parentErr := strconv.Atoi(os.Getenv(parentVariable))
	seeds, seedsErr := sharedFile()
	limits, limitsErr := watchdog.FromEnvironment()
	if err := cmp.Or(parentErr, seedsErr, limitsErr); err != nil {
		send(frame[Response]{Error: err.Error()})
		os.Exit(1)
	}
	quit := func() {
		last()
		dropFile(seeds)
		os.Exit(0)
	}
	whenOrphaned(parent, quit)
	host := Host[Response]{
		Stdout: os.Stdout,
		Hold:   seedfile.In(seeds).Write,
		Draft:  func(draft *Response) { send(frame[Response]{Draft: draft}) },
	}
	os.Stdout = stderr
	log.SetFlags(0)
	log.SetOutput(fatalWriter{stderr})
	defer func() {
		// Without this, the process would live on with nobody to answer.
		if stack := debug.Stack(); bytes.Contains(stack, []byte("\nruntime.Goexit(")) {
			fmt.Fprintf(stderr, "\n%s", stack)
			os.Exit(1)
		}
	}()
	debug.SetMaxStack(maxStack)
	garbage.TakeOver()
	go func() {
		alarm := watchdog.Wait(limits, watchdog.Alone)
		send(frame[Response]{Alarm: &alarm})
		os.Exit(1)
	}()
	// Requests are read between jobs, and not by a goroutine of their own: its blocking read would keep the one
	// processor from the job until the runtime noticed, some milliseconds later.
	for input := json.NewDecoder(os.Stdin); ; {
		request := new(Request)
		if input.Decode(request) != nil {
			quit()
		}
		if response, err := handle(host, request); err != nil {
			send(frame[Response]{Error: err.Error()})
		} else {
			send(frame[Response]{Response: response})
		}
	}
}

// A fatalWriter takes the standard logger's lines, and follows that of a log.Fatal with its stack.
type fatalWriter struct{ io.Writer }

func (w fatalWriter) Write(line []byte) (int, error) {
	var callers [8]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.HasPrefix(frame.Function, "log.") && strings.Contains(frame.Function, ".Fatal") {
			return fmt.Fprintf(w.Writer, "%s\n%s", line, debug.Stack())
		}
	}
	return w.Writer.Write(line)
}
