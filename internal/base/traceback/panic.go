package traceback

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

// A Panic carries a panic from another goroutine, with that goroutine's stack. A node that has goroutines
// panics with it in a handler.
type Panic struct {
	Value       any
	Site, Stack string
}

// Error returns the value and the stack, so that both are printed if the panic ends the process.
func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.Value, p.Stack) }

// Recovered describes the panic that a deferred function, its caller, has just recovered.
func Recovered(value any) *Panic {
	if p, ok := value.(*Panic); ok {
		return p
	}
	return &Panic{value, panicSite(), string(debug.Stack())}
}

// panicSite returns the innermost function on the panicking stack that is not only passing the panic on.
func panicSite() string {
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for panicking := false; ; {
		frame, more := frames.Next()
		name := frame.Function[strings.LastIndexByte(frame.Function, '/')+1:]
		short := strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])
		relays := strings.HasPrefix(name, "runtime.") || short == "halt" || name == "sim.(*Env).Check" ||
			strings.HasPrefix(short, "panic") || strings.HasPrefix(short, "fatal")
		if panicking && !relays || !more {
			return name
		}
		panicking = panicking || name == "runtime.gopanic"
	}
}
