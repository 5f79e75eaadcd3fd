// Package watchdog notices a node that never returns, or that takes memory without bound.
// It is the only wall-clock limit in a run.
package watchdog
