package unruly

import (
	"bytes"
	"log"
	"os"
	"runtime"
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

func divide(n *node) { n.index /= uint64(len(n.buffer)) }

func exit(*node) { os.Exit(7) }

func giveUp(*node) { log.Fatalf("the log is %s", "corrupt") }

func giveUpAloud(*node) {
	log.New(os.Stderr, "", log.LstdFlags|log.Lmicroseconds).Fatal("the log is corrupt")
}

func leave(*node) { runtime.Goexit() }

func panicElsewhere(n *node) {
	go divide(n)
	wait(n)
}

func ping(n *node) {
	pong(n)
	n.index++
}

func pong(n *node) {
	var frame [1024]uint64 // A large frame fills the stack sooner.
	frame[n.index%1024]++
	ping(n)
	n.index = frame[n.index%1024]
}

func spin(n *node) {
	for n.seed > 0 {
		n.index++
	}
}

func wait(*node) { <-make(chan bool) }

func storm(n *node) { n.env.Send(n.env.ID(), note{Echo: true}) }

func hoard(n *node) {
	var kept [][]byte
	for n.seed > 0 {
		kept = append(kept, bytes.Repeat([]byte{1}, 1<<16))
	}
	runtime.KeepAlive(kept)
}

// leak returns each time, and so is seldom caught in the act.
func leak(n *node) { n.kept = append(n.kept, bytes.Repeat([]byte{1}, 1<<20)) }

// scribble fills its disk, whose memory the simulator allocates.
func scribble(n *node) {
	for n.seed > 0 {
		sim.OpenLog[[64]uint64](n.env, "scribbles").Append([64]uint64{})
	}
}

func poll(n *node) {
	for n.seed > 0 {
		time.Sleep(time.Millisecond)
	}
}
