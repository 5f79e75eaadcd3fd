// Package bench measures the simulator beside its yardsticks, in one run and per CPU second:
//
//	go test -run '^$' -bench . -benchtime 2s ./internal/testbed/bench
//
// It holds only benchmarks.
package bench
