// Package garbage moves garbage collection to the gaps between runs, in a process that does nothing else.
//
// A run leaves next to nothing behind, so a collection between two runs has little to mark and takes no time.
// One that starts by itself keeps the write barrier on until the scheduler gets round to it, many runs later.
package garbage
