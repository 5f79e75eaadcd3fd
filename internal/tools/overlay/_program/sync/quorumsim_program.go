// Locks in a whole program that runs on quorumsim's kernel.

package sync

import _ "unsafe"

//go:linkname simAtLock runtime.simAtLock
func simAtLock()
