// Package overlay makes the deterministic Go runtime that package bubble needs.
//
// The runtime is the user's own, with the small edits of patch.go and the files under
// _goroot added. The result is kept in a cache and handed to the go command with its
// -overlay flag; the installed toolchain is only read.
//
// Outside a bubble the patched runtime behaves as the stock one does.
package overlay
