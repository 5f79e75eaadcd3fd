// Package clients runs the clients of a simulation, and keeps their history.
//
// A [Workload] has a driver for each client. The driver decides when the client's next operation begins, takes it
// from the scenario's list or draws it, and records how it ends. It hands the operation to a [workload.Client],
// which is the target's own or the built-in retrier.
//
// Listing the operations of a run, with their times and nodes, gives the same run again.
package clients
