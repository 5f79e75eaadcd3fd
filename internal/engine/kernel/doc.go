// Package kernel is virtual time, the event queue, and the life of a node with its clock and its disk.
//
// A [Sim] runs [Instance]s, one handler at a time, and what happens is a pure function of the seed and of what was
// scheduled. A node sees its instance as a [sim.Env], whose package says what a handler can rely on. Faults act on
// the instance itself.
//
// A run keeps a rolling fingerprint and nothing else, and the kernel allocates nothing per event.
// Text is made only when a tracer is set.
package kernel
