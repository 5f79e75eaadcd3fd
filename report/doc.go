// Package report explains a run to a person: as a story of some twenty lines that leads from a broken promise to
// its causes, or as a trace of every event. Package page draws it.
//
// Everything comes from running the scenario again with a trace. Nothing here knows a protocol: the words are the
// target's own, from its Words, the Text of its Marks, its Messages.Describe and the Describe method of its nodes.
// A story says only what the trace bears out, and leaves out what is not known, such as a state from before a crash.
// Lines that are meant for a terminal hold no control characters.
package report
