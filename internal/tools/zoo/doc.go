// Package zoo plants known bugs in a protocol's source and measures how soon a campaign finds them.
//
// A bug is a small file with a find-and-replace edit. It is applied by the go command's overlay,
// so the source is never changed and holds no switch for any bug.
package zoo
