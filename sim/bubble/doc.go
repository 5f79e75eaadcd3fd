// Package bubble runs ordinary goroutine code as a node of a simulation.
//
// A [Host] is one incarnation of such a node. Its goroutines run one at a time, in an order
// that the seed chooses. For them, package time reads the node's virtual clock, and select,
// map order, math/rand and crypto/rand follow the seed. They reach the network and the disk
// through the host's blocking calls. A crash ends them all where they stand.
//
// That takes the deterministic runtime, which `simrun go` builds with:
//
//	simrun go test ./...
//
// The package compiles on any toolchain, and [Check] says whether it can run.
// docs/goroutines.md lists what stays nondeterministic.
package bubble
