// Package linear decides whether a history of concurrent operations is
// linearizable.
//
// A history is a slice of [Op]. [Check] splits it by key and takes the fastest
// exact route for each: the zone test where written values are unique, and
// otherwise a scan for stale reads, a quick walk and at last porcupine's search.
// The last two are pruned by rules that lose no linearization.
// [CheckModel] gives the same search to any porcupine model.
//
// No route guesses. The search has a budget counted in steps, so a verdict is
// the same on every machine, and a search that spends it says [Unknown].
//
// A violation comes with a witness: a few operations that cannot be linearized
// on their own, nor together with any choice of the history's other operations.
// A read whose write was merely left out is therefore never a witness.
package linear
