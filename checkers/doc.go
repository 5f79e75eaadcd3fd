// Package checkers names the promises that runs are held to ([Checks]), and says how one was broken ([Violation]).
// The sub-package linear judges client histories, and jepsen reads and writes them.
//
// Only honest nodes are judged, and only on what they report: a node that reports nothing
// is checked through its clients alone.
package checkers
