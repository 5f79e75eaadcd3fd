package traceback

import (
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
)

// A Frame is one call.
type Frame struct {
	Function  string // with its import path
	Arguments string // as the runtime prints them, in brackets
	Place     string // file:line
}

// Name returns the function with its package's name only, as in "paxos.(*Node).Step".
func (f Frame) Name() string { return path.Base(f.Function) }

// A Goroutine is one stack.
type Goroutine struct {
	State  string  // such as "running" or "chan receive"
	Frames []Frame // innermost first
}

// Parse returns the goroutines in some output, in order. It passes over everything else.
func Parse(output string) (goroutines []Goroutine) {
	previous := ""
	for line := range strings.Lines(output) {
		line = strings.TrimSuffix(line, "\n")
		arguments := strings.LastIndexByte(previous, '(')
		switch _, state, isHead := strings.Cut(line, " ["); {
		case isHead && strings.HasPrefix(line, "goroutine ") && strings.HasSuffix(line, "]:"):
			goroutines = append(goroutines, Goroutine{State: state[:strings.IndexAny(state, ",]")]})
		case strings.HasPrefix(line, "\t") && goroutines != nil && arguments > 0 && !strings.HasPrefix(previous, "created by "):
			place, _, _ := strings.Cut(line[1:], " +0x")
			place, _, _ = strings.Cut(place, " fp=")
			g := &goroutines[len(goroutines)-1]
			g.Frames = append(g.Frames, Frame{previous[:arguments], previous[arguments:], place})
		}
		previous = line
	}
	return goroutines
}

// Calls reports whether the stack has a function whose name, with its package's, begins like this.
func (g Goroutine) Calls(prefix string) bool {
	return slices.ContainsFunc(g.Frames, func(f Frame) bool { return strings.HasPrefix(f.Name(), prefix) })
}

// Simulates reports whether the goroutine is running a simulation's events.
func (g Goroutine) Simulates() bool { return g.Calls(EventLoop) }

// EventLoop is the function below which all handlers run.
const EventLoop = "kernel.(*Sim).Run"

// Tested returns the frames of the code under test, innermost first, without whatever started the simulation.
func (g Goroutine) Tested() (frames []Frame) {
	for _, f := range g.Frames {
		if f.Name() == EventLoop {
			break
		}
		if IsTested(f.Function) {
			frames = append(frames, f)
		}
	}
	return frames
}

// InSimulator reports whether the innermost call outside the standard library is the simulator's own.
func (g Goroutine) InSimulator() bool {
	for _, f := range g.Frames {
		switch {
		case IsSimulator(f.Function):
			return true
		case IsTested(f.Function):
			return false
		}
	}
	return false
}

// Format returns the innermost of some frames, one on each line.
func Format(frames []Frame) string {
	const most = 12
	var b strings.Builder
	for _, f := range frames[:min(len(frames), most)] {
		b.WriteString("  " + f.Name() + " at " + f.Place + "\n")
	}
	return b.String()
}

// Module is the simulator's module path.
const Module = "github.com/quorumsim/quorumsim"

// guests are the folders of the module that hold code under test. All the rest is the simulator.
var guests = []string{"protocols/", "targets/", "examples/", "cmd/", "cli/internal/starter/", "internal/testbed/unruly/", "external/"}

// modules returns the paths of the program's modules. One with no dot in it could be taken for the standard library.
var modules = sync.OnceValue(func() []string {
	paths := []string{"command-line-arguments"}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			paths = append(paths, m.Path)
		}
	}
	return paths
})

// Package returns the import path of a function's package.
func Package(function string) string {
	dir, name := path.Split(function)
	name, _, _ = strings.Cut(name, ".")
	return dir + strings.ReplaceAll(name, "%2e", ".")
}

// IsSimulator reports whether a function belongs to the simulator.
func IsSimulator(function string) bool {
	own, ok := strings.CutPrefix(Package(function), Module+"/")
	if !ok || strings.HasSuffix(own, "_test") {
		return false
	}
	return !slices.ContainsFunc(guests, func(folder string) bool { return strings.HasPrefix(own+"/", folder) })
}

// IsTested reports whether a function belongs neither to the standard library nor to the simulator.
func IsTested(function string) bool {
	pkg := Package(function)
	if strings.HasPrefix(pkg, Module+"/") {
		return !IsSimulator(function)
	}
	host, _, _ := strings.Cut(pkg, "/")
	holdsIt := func(module string) bool { return strings.HasPrefix(strings.TrimSuffix(pkg, "_test")+"/", module+"/") }
	return strings.Contains(host, ".") || pkg == "main" || slices.ContainsFunc(modules(), holdsIt)
}
