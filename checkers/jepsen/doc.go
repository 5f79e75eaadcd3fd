// Package jepsen reads, checks and writes the history files of Jepsen and Maelstrom.
//
// [Read] takes EDN, JSON (an array or lines) and Jepsen's text log, and turns
// their entries into operations for package linear under a stated [Model].
// What it cannot read in one way only is an error with file, line and cause.
// [History.Check] gives the verdict in the file's own terms, and says where it
// rests on a [Convention].
// [Write] writes a key-value history that the model "kv" reads back.
package jepsen
