// Package shrink makes a failing scenario small.
//
// A shrinker keeps the smallest scenario that is known to fail, and tries edits of it. An edit is kept if the run
// still fails the same check at the same panic site. Any edit moves every later message a little, so one that
// passes is also tried under other seeds. A pass is one sort of edit, tried wherever it applies; shrink.go has their
// order, and budget.go how much each may cost.
package shrink
