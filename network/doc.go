// Package network is the links between nodes and clients.
//
// # Fault model
//
// A message can be lost, duplicated and delayed, and so overtake another unless the links keep order. A link
// can be cut in either direction; a cut stops what is sent while it lasts, not what is already under way.
// The network never changes a message or its sender: only a [Rule] that stands for a Byzantine sender does.
//
// # Keyed fates
//
// What happens to a message is a hash of the seed, its link, its type and its number among the messages of that
// type on that link. Removing one fault therefore disturbs little else, and every chance event can be written
// as a Rule for that one message: listing a run's [Incident]s and setting the chances to zero gives the same run.
package network
