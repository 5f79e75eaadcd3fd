//go:build linux && (amd64 || arm64)

package linux

// callNames has a line such as "0 read" for each system call. Package overlay writes it, for the machine that it builds for.
const callNames = ""
