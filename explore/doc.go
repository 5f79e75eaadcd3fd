// Package explore searches for failures and makes them small. In a test, package simtest does all this in one call.
//
// A [Generator] turns a seed into a scenario: the target, the [Pins] and the seed decide everything. A [Campaign]
// runs a range of seeds on each [Worker], such as [Local], and adds them up in a [Tally], which does not depend on
// how many workers there are. A tally keeps failing runs as scenarios, and [Shrink] minimises one.
//
// A seed means the same only to one build: a change to the search, or to the target's options, draws another
// scenario from it. A scenario means the same to any build, so that is what to keep.
//
// Nothing here knows a protocol or a bug. The time scale, the options and the points to aim at come from the target.
package explore
