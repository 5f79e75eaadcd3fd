// Package sim is the kernel: virtual time, the event queue, random streams, the life of a node,
// its disk, and the trace.
//
// A [Node] is a set of handlers. Its whole world is an [Env]: a clock, timers, a network, a disk, a random
// stream, and a few calls by which it tells the checkers what it did. A [Sim] runs the nodes, one handler at a
// time, and what happens is a pure function of the seed and of what was scheduled.
//
// # A handler is a sequence of effects in time
//
// A handler runs to its end at once. [Env.Sync] looks blocking all the same: the handler's clock jumps, its
// later sends and observations happen when the sync completes, and input waits until then. A crash can fall
// between any two effects. It discards the later ones and all memory, and keeps, loses or tears the writes
// that were not synced.
//
// # Cost
//
// A run keeps a rolling fingerprint and nothing else, and the kernel allocates nothing per event.
// Text is made only when a tracer is set.
package sim
