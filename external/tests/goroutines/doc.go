// Package goroutines has the tests that run real libraries on the host of package bubble. They need `simrun go test`.
package goroutines
