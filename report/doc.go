// Package report explains a run to a person. [Story] tells in some twenty lines how a run came to fail, [Trace] writes
// every event, and [Scope] says what a run put to the test. Package page draws a run as HTML.
//
// A story and a trace come from running the scenario again, so passing runs pay nothing for them. Nothing here knows
// a protocol: the words are the target's own, from its Words, its Marks, its Messages and its nodes' [sim.Describer].
// A story says only what the trace bears out. Lines that are meant for a terminal hold no control characters.
package report
