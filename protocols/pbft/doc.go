// Package pbft is Practical Byzantine Fault Tolerance (Castro and Liskov, OSDI 1999, the variant with
// signatures) as a pure library. Section numbers in comments refer to that paper.
//
// A [Replica] orders requests and applies them to a [StateMachine]. A [Client] submits requests and waits for
// enough matching replies. Neither has a clock, a goroutine or any I/O: the program that embeds one calls Step
// with each [Message] that arrives and Tick when Deadline has passed, and effects leave, in order, through the
// [Host] and [Storage] that it supplied. Neither is safe for concurrent use.
//
// Of n replicas, f = ⌊(n-1)/3⌋ may be Byzantine. Each request then executes at most once and results are
// linearizable, whatever the network loses, repeats or reorders, and however often replicas crash and recover
// from their storage. Clients are served within [Config.RecoveryTime] once a quorum of honest replicas can talk.
package pbft
