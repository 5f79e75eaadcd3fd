// Package workload is the clients and the services that they use.
//
// A [Service] is what a cluster replicates: a state [Machine], the operations on it, and a model to check
// histories against. [KV] is the default. Clients reach nodes over the simulated network with a [*Request],
// time out and retry, and every operation is recorded as a [Call].
//
// An adapter handles a *Request in its Receive, and calls [Answer] or [Redirect]. If its protocol only orders
// bytes, a [Replica] does the rest: sessions, replies and observations. A protocol that has its own kind of
// client supplies a [Client].
package workload
