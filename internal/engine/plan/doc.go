// Package plan executes the faults of a scenario. It knows when each starts and ends, whom its roles mean,
// whether it changed anything, and what it leaves for the calm phase. What a fault does is up to its [faults.Kind].
package plan
