// Package network describes the links between nodes and clients: a scenario's [Config], and each [Link] that differs from it.
//
// # Fault model
//
// A message can be lost, duplicated and delayed, and so overtake another unless the links keep order. A link
// can be cut in either direction; a cut stops what is sent while it lasts, not what is already under way.
// The network never changes a message or its sender: only a Byzantine sender does.
package network
