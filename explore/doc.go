// Package explore searches for failures and makes them small.
//
// A [Generator] turns a seed into a scenario: target, [Pins] and seed decide everything. A [Campaign] runs a range
// of seeds on some [Worker]s and adds them up in a [Tally], which does not depend on how many workers there are.
// [Shrink] minimises a failing scenario, and [Distill] turns a tally's failing seeds into distinct, shrunk failures.
//
// Nothing here knows a protocol or a bug. The time scale, the options and the points to aim at come from the target.
package explore
