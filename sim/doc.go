// Package sim is the world as a node sees it.
//
// A [Node] is a set of handlers, and all that it has is its [Env]:
//
//	to send                 Send
//	to wait                 Now, SetTimer, After
//	to draw a number        Rand
//	to store                OpenLog, Sync
//	to tell the checkers    Leads, Committed, Applied, Mark and the like
//	to log, and to give up  Logger, Check
//
// The simulator runs one handler at a time, and what happens is a pure function of the scenario.
// The rest of the package is the values that nodes and scenarios share: addresses ([ID], [NodeSet]),
// times and chances ([Range], [Ratio]), and random streams ([Rand]).
//
// # A handler is a sequence of effects in time
//
// A handler runs to its end at once. [Env.Sync] looks blocking all the same: the handler's clock jumps, its
// later sends and observations happen when the sync completes, and input waits until then. A crash can fall
// between any two effects. It discards the later ones and all memory, and keeps, loses or tears the writes
// that were not synced.
package sim
