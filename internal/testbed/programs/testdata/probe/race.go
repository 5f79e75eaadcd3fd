//go:build linux

package main

import (
	"sync"
	"time"
)

var _ = add(map[string]func(){"race": race})

// race adds to a sum from two goroutines, which never wake at the same time. Each lets go of the lock between
// its read and its write.
func race() {
	var (
		lock   sync.Mutex
		sum    int
		adders sync.WaitGroup
	)
	read := func() int {
		lock.Lock()
		defer lock.Unlock()
		return sum
	}
	for i := range 2 {
		adders.Go(func() {
			time.Sleep(time.Duration(1+i) * time.Millisecond)
			old := read()
			lock.Lock()
			defer lock.Unlock()
			sum = old + 1
		})
	}
	adders.Wait()
	logf("%d", sum)
}
