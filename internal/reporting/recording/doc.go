// Package recording runs a scenario again and keeps its events, for the story and the page to look things up in.
//
// A [Recording] answers what led to an event, what a node had in memory at the time, and when each fault was in force.
// It judges nothing: what is worth showing is for its users to decide. Where the events do not settle a question,
// as about a state from before a crash, the answer is that it is not known.
package recording
