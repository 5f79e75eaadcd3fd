// Package judge holds a run's observations to the promises that package checkers names.
//
// [Invariants] stops a run at the first event that breaks one. [Progress] knows who has fallen behind.
package judge
