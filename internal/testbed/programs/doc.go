// Package programs has the tests of whole programs, from end to end. They all run one program, testdata/probe.
//
// The probe is built as the environment says, so these try another release of Go, and arm64 under qemu-aarch64:
//
//	go test -exec 'env GOTOOLCHAIN=go1.27.0' ./internal/testbed/programs
//	go test -exec 'env GOARCH=arm64' ./internal/testbed/programs
package programs
