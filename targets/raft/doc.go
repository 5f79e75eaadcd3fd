// Package raft runs [github.com/quorumsim/quorumsim/protocols/raft] in the simulator.
//
// Every feature of the library is an option that seeds draw, and has a mark. Two options are
// unsafe choices that a real host could make, and are used only on request: reads=local and
// fsync=false.
package raft
