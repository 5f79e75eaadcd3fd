// Package scenario describes a simulated run, and runs it.
//
// A [Scenario] is plain data: cluster size, the target's options, network, workload, fault plan and seed.
// A [Target] says how to start one node of some implementation. [Run] is a pure function of the two, and
// returns a [Result]. Fuzzing, properties, shrinking, replay and latency studies only make scenarios and read results.
//
// A run has two phases. Faults happen in the first. In the calm phase they are healed, and the cluster must
// serve its clients again.
//
// Where to look:
//
//	to adapt an implementation     Target, System, Config; then Option, Mark, Invariant, Sizes
//	to make, load or save a run    New, Scenario, Load, Save
//	to run it                      Run, Result
//	to steer a run step by step    Drive, Execution
//	to ask what a target survives  Target.Model
//	to offer a latency experiment  Preset
//
// What is done to a run by hand is added to its scenario, so it can be saved, replayed and shrunk like any other.
package scenario
