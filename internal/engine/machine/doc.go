// Package machine makes a whole program a node, or a client, of a simulation.
//
// A machine has a disk (package files), a network stack (package streams) and, while its node is up, a process.
// Each input gives the process one step. What it did in that step then takes effect in order, as any handler's effects do,
// so a fault that one system call triggers crashes the node before the next.
package machine
