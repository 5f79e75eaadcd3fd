// Package links carries messages, as a [network.Config] says and as the [Rule]s of faults demand.
//
// What happens to a message is a hash of the seed, its link, its type and its number among the messages of that
// type on that link. Removing one fault therefore disturbs little else, and every chance event can be written
// as a Rule for that one message: listing a run's [Incident]s and setting the chances to zero gives the same run.
package links
