// Package child runs nodes in child processes of this program, so that whatever a node does, the parent lives
// to say what it was and which seed did it.
//
// The parent writes requests to the child's standard input, and the child answers in marked lines on its standard
// error, among whatever nodes print. The child notes each seed in a file before it runs it, which costs less than
// a message and survives any death. A child that is killed from outside is replaced, and none outlives its parent.
package child
