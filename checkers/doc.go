// Package checkers judges runs.
//
// [Invariants] reads the stream of observations and stops a run at the first event that breaks a promise.
// [Progress] knows whether a calm phase leaves a quorum, and who has fallen behind. The sub-package linear
// judges client histories, and jepsen reads and writes them.
//
// Only honest nodes are judged, and only on what they report: a node that reports nothing breaks nothing here,
// and is checked through its clients.
package checkers
