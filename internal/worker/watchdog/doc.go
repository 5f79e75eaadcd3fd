// Package watchdog notices a handler that never returns, and a heap that passes its limit.
//
// It looks at the runs in progress many times a second. Its alarm blames the code under test only for what that code
// did: not for a machine that is busy or suspended, for other tests in the process, or for the simulator's own memory.
package watchdog
