// Package story chooses the twenty or so lines that best explain why a run failed.
//
// It works in four steps:
//
//  1. Find the focus (focus.go): the culprits, which are the events that break the promise, and the nodes, epochs,
//     indexes and requests that they are about.
//  2. Gather facts (fact.go): sentences that the story could tell, each with a weight (weights.go) that says how much
//     it has to do with the focus. Each subject has a file: observations, faults, messages, operations and so on.
//  3. Rank the facts (rank.go, repeats.go), and take them from the top for as long as they fit (story.go).
//  4. Lay them out in order of time (layout.go), and count what was left out (leftout.go).
//
// A stall is a violation in which something fails to happen. It has no culprit among the nodes' events, so its story
// ends with what each node is doing instead (stall.go, habits.go).
//
// Weights only decide what is told. Every sentence is true of the trace, which internal/testbed/oracle checks.
// A target's texts are quoted and compared whole, and never searched.
package story
