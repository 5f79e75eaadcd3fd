// Package paxos is Multi-Paxos: it gets a cluster to agree on a sequence of values.
//
// It is written as a library for production, and imports nothing of the simulator. A [Node] has no clock, goroutine
// or I/O of its own: its [Host] brings the network and the disk, and calls [Node.Tick] at a steady rate.
// Package paxossim is the whole adapter, with the tests.
//
// Every node is acceptor and learner, and one that hears no leader for a while becomes the proposer.
// The membership is fixed, and the log is never compacted.
package paxos
