package suspect

import (
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/traceback"
)

// mostFrames is how much of a stack is looked at. A node's own code is near its top.
const mostFrames = 64

// Code is the code under test, as far as it has been seen to run. The zero value is none.
type Code struct {
	seen  map[uintptr]bool // return addresses
	files []string         // in the order in which they were first seen
	// inBubble says that it runs in package bubble, where the clock, randomness and goroutines are simulated and do no harm.
	inBubble bool
}

// NoteCallers adds the functions that lie on the stack between the caller and the simulator's event loop.
func (c *Code) NoteCallers() {
	const ownFrames = 2 // runtime.Callers and this function
	var callers [mostFrames]uintptr
	stack := callers[:runtime.Callers(ownFrames, callers[:])]
	// Finding a frame's file is slow, and most stacks have been seen before.
	if !slices.ContainsFunc(stack, func(pc uintptr) bool { return !c.seen[pc] }) {
		return
	}
	if c.seen == nil {
		c.seen = map[uintptr]bool{}
	}
	for _, pc := range stack {
		c.seen[pc] = true
	}
	frames := runtime.CallersFrames(slices.Clone(stack))
	for {
		frame, more := frames.Next()
		if path.Base(frame.Function) == traceback.EventLoop {
			return
		}
		c.note(frame)
		if !more {
			return
		}
	}
}

func (c *Code) note(frame runtime.Frame) {
	if traceback.Package(frame.Function) == traceback.Module+"/sim/bubble" {
		c.inBubble = true
	}
	if traceback.IsTested(frame.Function) && !slices.Contains(c.files, frame.File) {
		c.files = append(c.files, frame.File)
	}
}

// Calls returns the suspect calls in the files that have run, and then those in the rest of their packages.
// It also reports whether it read any source: the program may have been built on another machine.
func (c *Code) Calls() (calls []Call, hasSource bool) {
	if c.inBubble {
		return nil, false
	}
	for _, file := range slices.Concat(c.files, c.restOfPackages()) {
		found, err := callsIn(file)
		if err != nil {
			continue
		}
		hasSource = true
		for _, call := range found {
			call.FileRan = slices.Contains(c.files, file)
			calls = append(calls, call)
		}
	}
	return calls, hasSource
}

// restOfPackages returns the files beside those that were on a stack. A function that returned before the stack
// was looked at may be in one of them.
func (c *Code) restOfPackages() (rest []string) {
	for _, file := range c.files {
		// The only error is for a folder whose name is a malformed pattern, and that is passed over.
		siblings, _ := filepath.Glob(filepath.Join(filepath.Dir(file), "*.go"))
		for _, sibling := range siblings {
			sibling = filepath.ToSlash(sibling)
			known := slices.Contains(c.files, sibling) || slices.Contains(rest, sibling)
			if !known && !strings.HasSuffix(sibling, "_test.go") {
				rest = append(rest, sibling)
			}
		}
	}
	return rest
}
