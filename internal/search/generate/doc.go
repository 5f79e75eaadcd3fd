// Package generate turns a seed into a scenario.
//
// A seed draws a cluster, its network and disks, its clients, and a plan of faults. The plan is made of episodes,
// each of which repeats one kind of fault. Every number behind these draws is in numbers.go, except those by
// which a kind of fault draws its own parameters, which are in that kind's file.
//
// All draws come from one random stream, so adding, removing or reordering one changes what every seed means.
package generate
