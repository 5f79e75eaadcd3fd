// Package latency measures failover: how long a cluster goes without a leader once it has lost one.
//
// A [Setup] says which cluster, and how it loses its leader. A [Trial] is one seed of it: an ordinary scenario,
// driven to a steady state and through the loss, with every safety check on. A [Series] is many trials, and has
// their statistics. [Measure] makes one, and [Plan] lists the series of a sweep or of a target's preset.
//
// It works for any target whose nodes report [sim.Env.Leads]. A trial that does not finish is kept, and ranks
// above all that do. The same target, setup and seeds give the same trials. Plots are in package chart.
package latency
