package unruly

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/cputime"
)

// The nodes of this file do nothing in one run that could be held against them.

// record keeps a log, which grows with the work.
func record(n *node) { n.kept = append(n.kept, bytes.Repeat([]byte{1}, 2<<10)) }

// toil is slow, but gets on.
func toil(*node) {
	for began := cputime.Used(); cputime.Used()-began < 20*time.Millisecond; {
		continue
	}
}

func doze(*node) { time.Sleep(20 * time.Millisecond) }

var litter [][]byte

// dropLitter leaves memory behind in each run, which adds up over many.
func dropLitter(n *node) {
	if n.index == 0 {
		litter = append(litter, bytes.Repeat([]byte{1}, 4<<20))
	}
}

var runs atomic.Int64

// tire ends a process that has made many runs.
func tire(n *node) {
	if n.index == 0 && runs.Add(1) > 20 {
		os.Exit(7)
	}
}

// getKilled stands in for someone who kills the process in the middle of a run. Each file named like 9.kill or 9.a.kill
// in the working folder is good for one signal of that number.
func getKilled(n *node) {
	orders, _ := filepath.Glob("*.kill") // The pattern is valid.
	if n.index != 1 || len(orders) == 0 || os.Remove(orders[0]) != nil {
		return
	}
	number, _, _ := strings.Cut(orders[0], ".")
	signal, _ := strconv.Atoi(number)
	if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(syscall.Signal(signal)) == nil {
		time.Sleep(100 * time.Millisecond) // for it to arrive
	}
}
