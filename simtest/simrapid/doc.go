// Package simrapid has generators of scenarios, fault plans and workloads for pgregory.net/rapid.
//
// They draw from the generator that simrun fuzz uses. Rapid chooses a seed, and then whether to keep each fault,
// operation and option that the seed gave, so that its shrinker can take them away one by one.
// Probabilities come from the seed, for rapid's own draws favour small numbers.
//
// In a property, fail with Fatalf or testify's require: its assert turns shrinking off.
// The package is apart from simtest because importing rapid adds flags to a program.
package simrapid
