// Package overlay has the go command build with some files replaced by others. It merges three kinds:
// the deterministic Go runtime that package bubble needs, the user's own -overlay, and planted bugs.
//
// The runtime is the user's own, with the small edits of patch.go and the files under _goroot added. The result is
// kept in a cache, and the installed toolchain is only read. Outside a bubble it behaves as the stock one does.
package overlay
