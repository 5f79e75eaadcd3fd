// Package unruly holds a target for each way in which a node can misbehave, for the tests of what must survive it.
//
// The protocol is the least that passes: n1 serves every request, never crashes, and sends the others notes.
// Each kind of nondeterminism has a file to itself, because the audit reads the source of what has run.
package unruly
