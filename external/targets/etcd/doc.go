// Package etcd runs the released go.etcd.io/raft/v3 in the simulator, through its RawNode.
//
// The package is the host that the library leaves to its users: a clock, a log on disk, a transport and a state
// machine. It takes the liberties that the library's documentation grants a host, and seeds draw which. It reaches
// past the public API only for the election timer, which the library seeds from crypto/rand.
package etcd
