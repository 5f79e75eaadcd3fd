package bubble

import (
	crand "crypto/rand"
	"fmt"
	"iter"
	"maps"
	"math"
	oldrand "math/rand"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func needRuntime(t testing.TB) {
	t.Helper()
	if patched == nil {
		t.Skip("needs the deterministic runtime: go run ./cmd/simrun go test ./sim/bubble")
	}
}

// A program says what it sees, in order.
type program func(say func(...any))

// transcript runs p in a bubble until it has no timer left.
func transcript(t *testing.T, seed uint64, p program) (said string) {
	s := newScheduler(seed, func(v any) { t.Errorf("panic: %v", v) })
	defer s.Kill()
	s.Go(func() { p(func(a ...any) { said += fmt.Sprintln(a...) }) })
	for now := int64(1); now != 0; {
		now, _ = s.Run(now, math.MaxInt32)
	}
	return said
}

func each(n int, f func(i int)) {
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() { f(i) })
	}
	wg.Wait()
}

func ranging[K comparable](n int, key func(i int) K) program {
	return func(say func(...any)) {
		m := map[K]int{}
		for i := range n {
			m[key(i)] = i
		}
		for _, i := range m {
			say(i)
		}
	}
}

var programs = map[string]program{
	"goroutines": func(say func(...any)) {
		each(6, func(i int) { say(i); runtime.Gosched(); say(i) })
	},
	"collections": func(say func(...any)) {
		each(3, func(i int) { say(i); runtime.GC(); say(i) })
	},
	"killing another bubble": func(say func(...any)) {
		each(6, func(i int) {
			other := newScheduler(1, nil)
			other.Go(func() { select {} })
			other.Run(1, 1)
			say(i)
			other.Kill()
			say(i)
		})
	},
	"locks": func(say func(...any)) {
		var mu sync.RWMutex
		each(8, func(i int) {
			lock := []sync.Locker{&mu, mu.RLocker()}[i%2]
			lock.Lock()
			defer lock.Unlock()
			time.Sleep(time.Second)
			say(i, time.Now().Unix())
		})
	},
	"select": func(say func(...any)) {
		closed := make(chan int)
		close(closed)
		for range 20 {
			select {
			case <-closed:
				say(1)
			case <-closed:
				say(2)
			}
		}
	},
	"tied timers": func(say func(...any)) {
		for range 20 {
			select {
			case <-time.After(time.Second):
				say(1)
			case <-time.After(time.Second):
				say(2)
			}
		}
	},
	"AfterFunc": func(say func(...any)) {
		for i := range 6 {
			time.AfterFunc(time.Second, func() { say(i) })
		}
	},
	"math/rand":      func(say func(...any)) { say(oldrand.Int63()) },
	"math/rand/v2":   func(say func(...any)) { say(rand.Uint64()) },
	"crypto/rand":    func(say func(...any)) { say(crand.Text()) },
	"small map":      ranging(7, func(i int) int { return i }),
	"string keys":    ranging(100, func(i int) string { return fmt.Sprint(i) }),
	"pointer keys":   ranging(100, func(i int) *int { return &i }),
	"interface keys": ranging(100, func(i int) any { return []any{&i, i, fmt.Sprint(i), make(chan int)}[i%4] }),
	"compound keys":  ranging(100, func(i int) [1]struct{ p, q *int } { return [1]struct{ p, q *int }{{q: &i}} }),
	"sync.Map": func(say func(...any)) {
		var m sync.Map
		for i := range 30 {
			m.Store(&i, i)
		}
		m.Range(func(_, i any) bool { say(i); return true })
	},
	"sync.Pool": func(say func(...any)) {
		say(pool.Get(), rand.Int())
		pool.Put(new(int))
	},
}

var pool sync.Pool

func TestTheSeedAloneDecides(t *testing.T) {
	needRuntime(t)
	for name, p := range programs {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			distinct := map[string]bool{}
			for seed := range uint64(10) {
				said := transcript(t, seed, p)
				require.Equal(t, said, transcript(t, seed, p))
				distinct[said] = true
			}
			require.Greater(t, len(distinct), 2, "seeds should explore")
		})
	}
}

func TestALockHeldOutsideDoesNotPassTheTurn(t *testing.T) {
	needRuntime(t)
	var mu sync.Mutex
	p := func(say func(...any)) {
		each(5, func(i int) { say(i); mu.Lock(); say(i); mu.Unlock() })
	}
	alone := transcript(t, 1, p)
	mu.Lock()
	time.AfterFunc(10*time.Millisecond, mu.Unlock)
	require.Equal(t, alone, transcript(t, 1, p))
}

func TestLargeMapsKeepTheRulesOfRange(t *testing.T) {
	needRuntime(t)
	said := transcript(t, 1, func(say func(...any)) {
		m := map[float64]int{math.NaN(): 1, math.NaN(): 1}
		for i := range 50 {
			m[float64(i)] = 0
		}
		visits, sum := 0, 0
		for _, v := range m {
			visits++
			if visits == 1 {
				maps.DeleteFunc(m, func(k float64, _ int) bool { return k >= 1 })
				m[0] = 10
			}
			sum += v
		}
		say(visits, sum)
	})
	require.Equal(t, "4 12\n", said, "the first entry, the changed one and both NaNs")
}

func TestKillEndsEveryGoroutineAndRunsNoDeferredCall(t *testing.T) {
	needRuntime(t)
	before := runtime.NumGoroutine()
	shared := make(chan int)
	var deferred atomic.Int32
	for seed := range uint64(50) {
		s := newScheduler(seed, nil)
		s.Go(func() {
			var mu sync.RWMutex
			var wg sync.WaitGroup
			mu.Lock()
			wg.Add(1)
			cond := sync.NewCond(new(sync.Mutex))
			for _, wait := range []func(){
				mu.Lock, mu.Lock, mu.RLock, wg.Wait,
				func() { cond.L.Lock(); cond.Wait() },
				func() { <-shared },
				func() { make(chan int) <- 1 },
				func() { time.Sleep(time.Hour) },
				func() { select {} },
				func() { runtime.LockOSThread(); select {} },
				func() {
					select {
					case <-shared:
					case <-time.After(time.Hour):
					}
				},
				func() {
					next, _ := iter.Pull(func(yield func(int) bool) { yield(1) })
					next()
					select {}
				},
				func() {
					for {
						runtime.Gosched()
					}
				},
			} {
				go func() { defer deferred.Add(1); wait() }()
			}
		})
		_, busy := s.Run(1, int(seed)+1)
		require.True(t, busy)
		s.Kill()
	}
	runtime.GC()
	require.Zero(t, deferred.Load())
	require.LessOrEqual(t, runtime.NumGoroutine(), before)
	select {
	case shared <- 1:
		t.Fatal("a dead goroutine still waits on the channel")
	default:
	}
}

func TestAPanicHaltsTheBubble(t *testing.T) {
	needRuntime(t)
	var caught []any
	s := newScheduler(1, func(v any) { caught = append(caught, v) })
	defer s.Kill()
	for range 2 {
		s.Go(func() { panic("boom") })
	}
	s.Run(1, 100)
	s.Run(2, 100)
	require.Equal(t, []any{"boom"}, caught)
}

func BenchmarkTurn(b *testing.B) {
	needRuntime(b)
	s := newScheduler(1, nil)
	defer s.Kill()
	c := make(chan int)
	s.Go(func() {
		for {
			<-c
		}
	})
	s.Go(func() {
		for {
			c <- 1
		}
	})
	s.Run(1, b.N)
}
