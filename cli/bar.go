package cli

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// A bar shows how far some work is, on a terminal only. Several goroutines may use it.
type bar struct {
	terminal io.Writer // nil if there is none

	mu    sync.Mutex
	drawn time.Time
	width int // of the line on the screen
}

func (a *app) newBar() *bar {
	if !isTerminal(a.stderr) {
		return new(bar)
	}
	return &bar{terminal: a.stderr}
}

// show draws the share of the work that is done, from 0 to 1, unless the bar has only just been drawn.
func (b *bar) show(done float64, caption string) {
	const cells, pause = 30, 100 * time.Millisecond
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.terminal == nil || time.Since(b.drawn) < pause {
		return
	}
	done = min(done, 1)
	line := fmt.Sprintf("%3d%% [%-*s] %s", int(100*done), cells, strings.Repeat("#", int(cells*done)), caption)
	fmt.Fprintf(b.terminal, "\r%-*s", b.width, line)
	b.drawn, b.width = time.Now(), len(line)
}

func (b *bar) clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.width > 0 {
		fmt.Fprintf(b.terminal, "\r%*s\r", b.width, "")
	}
}
