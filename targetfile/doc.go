// Package targetfile makes a target of whole Go programs: a server, as it is released, and a small client for it.
//
// A target file names their main packages and says how each node is started:
//
//	nodes: 3
//	timeout: 1s
//	node:
//	  go: ./server
//	  args: ['--name={{.Name}}', '--peers={{each .Members "http://%s:8080"}}']
//	client:
//	  go: ./client
//
// [Load] reads one, builds its programs and returns a target like any other, for package simtest. A [File] says the same in Go.
// The keys are listed in docs/targets.md.
//
// The programs are built with the go command, in their own module, which need not require quorumsim. They are kept in a cache.
// They run on linux/amd64 and linux/arm64; elsewhere the target is Unavailable.
package targetfile
