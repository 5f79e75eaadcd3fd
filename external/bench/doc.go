// Package bench measures the simulator beside its yardsticks, in one run and per CPU second:
//
//	go test -C external -run '^$' -bench . -benchtime 2s ./bench
//
// It holds only benchmarks.
package bench
