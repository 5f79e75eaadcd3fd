// Package faults is what can be done to a cluster.
//
// A [Fault] is plain data: when, what and to whom. It starts at a time or on an observation, is aimed at named
// nodes or at roles ([Who]), and ends after a while or when the calm phase begins. That is all that a scenario
// or a scripted test needs.
//
// What a fault does is its [Kind]. [Kinds] are those that every target has. A target may add its own, or list
// [Reconfigure] and [Transfer]; parsing, help, generation and shrinking then follow. A kind fills in a fault
// with the help of a [Draw], and carries it out on an [Action].
//
// A Byzantine node is a faulty node, not a magic network. It can say anything in its own name and repeat what
// any faulty node has seen, but the sender of a message is never forged. A target that knows its own messages
// adds a [Lie] for each way to falsify them.
package faults
