// Package workload is what clients ask of a cluster, and how the nodes answer.
//
// A [Service] is what a cluster replicates: a state [Machine], the operations on it, and a [Check] that judges what
// the clients saw. [KV] is the default. A [Config] says which operations, each an [Op], the clients perform.
//
// A client sends an operation over the simulated network as a [*Request], and sends it again when it times out.
// An adapter handles the *Request in its Receive, and calls [Answer], [Redirect], [Fail] or [GiveUp]. If its protocol
// only orders bytes, a [Replica] does most of that: it recognises retries, answers, and reports what it applies.
// A protocol that has its own kind of client supplies a [Client].
//
// The history of a run has a [Call] for each operation, with its [Outcome].
package workload
