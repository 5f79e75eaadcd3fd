// Package raft is the Raft consensus algorithm as a pure state machine: it has no clock,
// goroutine or I/O of its own, so the same code runs on a real network and in a simulator.
//
// A host creates one [Node] per server and feeds it messages ([Node.Step]), client requests
// ([Node.Submit]) and the time ([Node.Tick], once [Node.Deadline] has come). Effects leave, in
// order, through the [Host], [Storage] and [StateMachine] that it supplied. A node is safe if
// it crashes between any two effects, and if messages are lost, duplicated, delayed or reordered.
//
// A new server has no configuration. [Node.Bootstrap] founds a cluster, once, and [Node.Reconfigure]
// adds servers to it.
//
// It has pre-vote, check-quorum and leadership transfer; batched and pipelined replication;
// single-server and joint membership changes with learners; snapshots; client sessions; and
// reads through the log, by ReadIndex or by lease.
//
// Comments cite "In Search of an Understandable Consensus Algorithm" (Ongaro and Ousterhout,
// 2014) as §N, and Ongaro's dissertation as "thesis §N".
package raft
