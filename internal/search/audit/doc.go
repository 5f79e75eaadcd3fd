// Package audit finds out whether a target is deterministic, and if it is not, why.
//
// It runs a scenario again and compares the runs, and it checks that each message arrives as it was sent.
// When runs differ it traces many more, finds the first event at which they diverge, and guesses the cause from how
// that event varies and from the source of the code that ran.
package audit
