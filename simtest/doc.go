// Package simtest tests a consensus implementation from a plain `go test`.
//
// [Fuzz] is the whole job in one call: it replays the failures saved under testdata, fuzzes for a budget, and
// shrinks, saves and explains what fails. [Run] checks one scenario, and a [Cluster] is driven step by step.
// Both work inside rapid properties, for which package simrapid has generators.
//
// Nodes run in the test's own process, one simulation at a time for each test. Tests may be parallel.
//
// # Flags
//
// A test binary that imports this package takes these flags:
//
//	-sim.for=TIME      fuzz for so long, from a random seed (or QUORUMSIM_FOR)
//	-sim.seeds=A..B    fuzz these seeds (or QUORUMSIM_SEEDS)
//	-sim.seed=N        run just this seed
//	-sim.replay=FILE   run just this scenario
//	-sim.trace         print every event of that one run
//	-sim.break=N       call sim.Breakpoint just before its step N
//
// # What a test cannot survive
//
// A node that calls os.Exit or log.Fatal, overflows its stack, never returns or takes memory without bound ends the
// process. The run that did so stays behind in the package's folder, as TEST.PID.seed or TEST.PID.yaml.
package simtest
