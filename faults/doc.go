// Package faults is the fault plan and its execution.
//
// A [Fault] is plain data: when, what and to whom. It starts at a time or on an observation, is aimed at named
// nodes or at roles ([Who]), and ends after a while or when the calm phase begins. What it does is its [Kind].
// [Kinds] is the table of those that every target has; a target may add its own, and parsing, help and
// generation all follow from the table.
//
// A Byzantine node is a faulty node, not a magic network. It can say anything in its own name and repeat what
// any faulty node has seen, but the sender of a message is never forged. A target that knows its own messages
// adds [Lie]s.
package faults
