// Package streams makes connections, as TCP does, out of messages that the network may lose, repeat, delay and reorder.
//
// What one end sends reaches the other once and in order. A segment that has not arrived is sent again, after a time
// that doubles as on Linux, so a cut stalls a connection and in the end breaks it. There are no acknowledgements:
// the sender knows at once what has arrived.
//
// A machine whose process is killed closes or resets its connections, and refuses new ones. One that loses power
// falls silent, and when it is back resets those that it is reminded of.
package streams
