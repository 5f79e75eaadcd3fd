// Package linux is the kernel that a whole program runs on. It is part of the program's process, where the patched
// runtime hands it every system call. On any other runtime it does nothing.
//
// It keeps descriptors, files and sockets in memory, and tells the simulator of each change to a file and of all that
// is sent. The simulator decides when those take effect, and what a crash leaves of them.
//
// Only one goroutine runs at a time, so nothing here is locked. A system call may block its goroutine.
// Its arguments may point into that goroutine's stack, so they are never kept.
package linux
