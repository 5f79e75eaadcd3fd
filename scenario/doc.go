// Package scenario is the one run path.
//
// A [Scenario] is plain data: cluster size, the target's options, network, workload, fault plan and seed.
// A [Target] says how to start one node of some implementation. [Run] is a pure function of the two, and
// returns a [Result]. Fuzzing, properties, shrinking, replay and latency studies only make scenarios and read results.
//
// A run has two phases. Faults happen in the first. In the calm phase they are healed, and the cluster must
// serve its clients again. [Start] gives the same run step by step; what is done to it by hand is added
// to its scenario, so it can be saved, replayed and shrunk like any other.
package scenario
