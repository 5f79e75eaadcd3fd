// Package oracle holds the printed lines of a story to the whole trace of its run. It is for tests.
//
// It shares no reasoning with package report. It runs the scenario itself, follows every node forwards through the trace,
// and asks the live nodes what a trace can only imply. It reads each line word by word, and a word that no event accounts
// for is an error, so a new kind of statement has to be taught here. Only the wording of an observation, which the trace
// has too, is shared.
package oracle
