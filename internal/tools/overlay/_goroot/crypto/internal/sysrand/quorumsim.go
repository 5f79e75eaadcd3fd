// `simrun go` adds this file to package crypto/internal/sysrand.

package sysrand

import _ "unsafe" // for go:linkname

//go:linkname simRead runtime.simRead
//go:noescape
func simRead(b []byte) bool
