// Package cli is the simrun command line, for any list of targets.
//
// simrun builds any package that exports a target, as in `simrun fuzz ./mysim`. A program of your own gets
// every command from a short main:
//
//	func main() { cli.Main(myprotocol.Target) }
//
// Results go to standard output, as one object with --json, and progress to standard error. Nodes run in
// child processes of the program, so that one which exits, hangs or runs out of memory is a failure like any other.
package cli
