package sim

// A Node is the handlers of one process. None of them may block.
type Node interface {
	// Receive handles a message. The sender cannot be forged.
	Receive(from ID, message any)
	// Timer handles the expiry of a timer that [Env.SetTimer] set.
	Timer(id int)
}

// A Stopper is a node that holds something, such as goroutines, which must be released when it crashes
// and when the run ends. Effects made in Stop are discarded.
type Stopper interface{ Stop() }

// A Describer is a node that can show its state to a person. Describe is called only for reports.
// Two names have a meaning: the page labels lanes with the field "role", and stories quote the field "log".
type Describer interface{ Describe() []Field }

// A Field is one named part of a node's state.
type Field struct{ Name, Value string }

// An Annotator is a [Describer] that also says what its fields' values are, since reports never look inside a text.
// Annotate is called just after Describe, and only if the state has changed.
type Annotator interface{ Annotate() []Annotation }

// An Annotation tells reports more about one [Field].
type Annotation struct {
	// Field is the field's name.
	Field string
	// Items are the parts of a value that is a list with commas, such as a log, oldest first. Reports then cut
	// a long value between two items, and can tell a log that has grown from one that was rewritten.
	Items []string
	// Volatile says that the node is not meant to remember the value, so a story does not mention that a restart changed it.
	Volatile bool
}

// Breakpoint does nothing. It is called just before the step that --break or -sim.break names:
// tell a debugger to stop here.
//
//go:noinline
func Breakpoint() {}
