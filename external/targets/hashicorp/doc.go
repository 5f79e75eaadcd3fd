// Package hashicorp is the target for github.com/hashicorp/raft, as released.
//
// The library starts its own goroutines and timers, so each node runs in a [bubble.Host]
// and the target needs a build made with `simrun go`. The package supplies what an
// application would: a transport that behaves as the library's TCP one does, the log,
// stable and snapshot stores on the simulated disk, a state machine, and request handlers.
package hashicorp
