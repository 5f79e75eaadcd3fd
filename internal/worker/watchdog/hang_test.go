package watchdog

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/quorumsim/quorumsim/internal/base/traceback"
)

func TestAnEventIsChargedOnlyItsOwnTime(t *testing.T) {
	const ms = time.Millisecond
	for name, c := range map[string]struct {
		passed  interval
		working int
		want    time.Duration
	}{
		"a loop":                   {interval{wall: 50 * ms, cpu: 50 * ms}, 1, 50 * ms},
		"on a busy machine":        {interval{wall: time.Second, cpu: 2 * ms}, 1, 2 * ms},
		"in a stopped process":     {interval{wall: time.Hour}, 1, 0},
		"among other tests":        {interval{wall: 50 * ms, cpu: 100 * ms}, 20, 5 * ms},
		"beside a busy collector":  {interval{wall: 50 * ms, cpu: 800 * ms}, 1, 50 * ms},
		"blocked":                  {interval{wall: 50 * ms}, 0, tick},
		"blocked and then stopped": {interval{wall: time.Hour}, 0, tick},
	} {
		assert.Equal(t, c.want, c.passed.share(c.working), name)
	}
}

func TestWaitingForAReaderIsNoHang(t *testing.T) {
	stack := func(state string, functions ...string) traceback.Goroutine {
		g := traceback.Goroutine{State: state}
		for _, f := range append(functions, "example.org/paxos.(*node).Receive", traceback.Module+"/"+traceback.EventLoop) {
			g.Frames = append(g.Frames, traceback.Frame{Function: f})
		}
		return g
	}
	worker, test := stopwatch{tenancy: Alone}, stopwatch{tenancy: Shared}
	traced, plain := &Watch{Traced: true}, &Watch{}
	assert.True(t, worker.excuses(traced, stack("syscall", "os.(*File).Write", traceback.Module+"/report.Trace.func1")))
	assert.True(t, test.excuses(plain, stack("syscall", "os.(*File).Write", "fmt.Println")))
	assert.False(t, worker.excuses(traced, stack("running")))
	assert.False(t, test.excuses(plain, stack("chan receive")))
}
