package kernel_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

const ms = time.Millisecond

// A world is two nodes, joined by a wire that takes a millisecond, that write down what reaches them.
type world struct {
	*kernel.Sim
	a, b    *kernel.Instance
	heard   []string
	observe func(*kernel.Instance, *trace.Observation)
}

type listener struct {
	world *world
	env   *sim.Env
}

func (l listener) Receive(_ sim.ID, message any) { l.world.note("%s gets %v", l.env.Name(), message) }
func (l listener) Timer(id int)                  { l.world.note("%s timer %d", l.env.Name(), id) }

func (w *world) note(format string, args ...any) {
	w.heard = append(w.heard, fmt.Sprint(w.Now(), " ")+fmt.Sprintf(format, args...))
}

func (w *world) Route(from *kernel.Instance, to sim.ID, typ trace.Name, body any) {
	w.Transmit(&kernel.Packet{From: from, To: w.Instances()[to-1], Type: typ, Body: body}, ms)
}

func newWorld(seed uint64) *world {
	w := new(world)
	sync := sim.Range{Min: 10 * ms, Max: 10 * ms}
	w.Sim = kernel.New(kernel.Config{Seed: seed, Sync: sync, Observe: func(e *kernel.Instance, o *trace.Observation) {
		if w.observe != nil {
			w.observe(e, o)
		}
	}})
	w.SetNetwork(w)
	start := func(e *sim.Env) sim.Node { return listener{w, e} }
	w.a, w.b = w.Add(1, start), w.Add(2, start)
	w.a.Restart()
	w.b.Restart()
	return w
}

func (w *world) run() []string {
	w.Run(time.Hour, 1e6)
	return w.heard
}

func records(e *kernel.Instance) []int { return sim.OpenLog[int](&e.Env, "log").Records() }

func TestSyncHoldsBackLaterEffectsAndInput(t *testing.T) {
	w := newWorld(1)
	w.a.Call(func() {
		w.a.Send(2, "before")
		require.NoError(t, w.a.Sync())
		require.Equal(t, 10*ms, w.a.Now())
		w.a.Send(2, "between")
		require.NoError(t, w.a.Sync())
		w.a.Send(2, "after")
	})
	w.b.Call(func() { w.b.Send(1, "input") })
	require.Equal(t, []string{"1ms n2 gets before", "11ms n2 gets between", "20ms n1 gets input", "21ms n2 gets after"}, w.run())
}

func TestCrashDuringSync(t *testing.T) {
	for loss, want := range map[kernel.Loss][]int{kernel.LoseAll: {1}, kernel.KeepAll: {1, 2}, kernel.LoseDisk: nil} {
		w := newWorld(1)
		w.a.Call(func() {
			log := sim.OpenLog[int](&w.a.Env, "log")
			for n := 1; n <= 3; n++ {
				log.Append(n)
				require.NoError(t, w.a.Sync())
				w.a.Send(2, n)
			}
		})
		w.At(15*ms, 0, func() { w.a.Crash(loss) })
		require.Equal(t, []string{"11ms n2 gets 1"}, w.run())
		require.True(t, slices.Equal(want, records(w.a)), "loss %d leaves %v", loss, records(w.a))
	}
}

func TestCrashBetweenTwoEffects(t *testing.T) {
	for _, syncFirst := range []bool{false, true} {
		w := newWorld(1)
		w.observe = func(e *kernel.Instance, o *trace.Observation) {
			if o.Kind == trace.Marks {
				e.Crash(kernel.KeepAll)
			}
		}
		w.a.Call(func() {
			if syncFirst {
				require.NoError(t, w.a.Sync())
			}
			log := sim.OpenLog[int](&w.a.Env, "log")
			log.Append(1)
			w.a.Send(2, "sent")
			w.a.Mark("here")
			log.Append(2)
			require.NoError(t, w.a.Sync())
			w.a.Send(2, "never sent")
		})
		require.Len(t, w.run(), 1)
		require.False(t, w.a.Up())
		require.Equal(t, []int{1}, records(w.a))
	}
}

func TestTearKeepsEveryPrefixUnderSomeSeed(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(200) {
		w := newWorld(seed)
		file := sim.OpenLog[byte](&w.a.Env, "file")
		file.Append([]byte("abc")...)
		file.Append([]byte("de")...)
		w.a.Crash(kernel.Tear)
		seen[string(file.Records())] = true
	}
	require.Equal(t, map[string]bool{"": true, "a": true, "ab": true, "abc": true, "abcd": true, "abcde": true}, seen)
}

func TestLogSurvivesAsItWasSynced(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(1)
		log := sim.OpenLog[int](&w.a.Env, "log")
		var now, durable []int
		t.Repeat(map[string]func(*rapid.T){
			"append":  func(*rapid.T) { now = append(now, len(now)); log.Append(len(now) - 1) },
			"replace": func(*rapid.T) { now = []int{-len(now)}; log.Replace(now...) },
			"sync": func(t *rapid.T) {
				w.a.Call(func() { require.NoError(t, w.a.Sync()) })
				w.Run(w.Now()+time.Second, 1e6)
				durable = slices.Clone(now)
			},
			"crash": func(*rapid.T) { w.a.Crash(kernel.LoseAll); w.a.Restart(); now = slices.Clone(durable) },
			"":      func(t *rapid.T) { require.True(t, slices.Equal(now, log.Records())) },
		})
	})
}

func TestStartSyncDoesNotBlock(t *testing.T) {
	w := newWorld(1)
	w.a.Call(func() {
		log := sim.OpenLog[int](&w.a.Env, "log")
		log.Append(1)
		w.a.StartSync(func(err error) {
			w.note("synced %v", err)
			w.a.Crash(kernel.LoseAll)
		})
		log.Append(2)
		w.a.Send(2, "at once")
	})
	require.Equal(t, []string{"1ms n2 gets at once", "10ms synced <nil>"}, w.run())
	require.Equal(t, []int{1}, records(w.a))
}

func TestPanicFailsTheRunUnlessTheDiskFailed(t *testing.T) {
	for _, injected := range []bool{false, true} {
		w := newWorld(1)
		if injected {
			w.a.Impair(&kernel.DiskFault{FailSyncs: true})
		}
		w.a.Call(func() { panic(errors.Join(w.a.Sync(), errors.New("cannot go on"))) })
		w.run()
		if injected {
			require.Nil(t, w.Failure())
			require.False(t, w.a.Up())
		} else {
			require.Equal(t, "cannot go on", w.Failure().Value)
			require.Contains(t, w.Failure().Site, "TestPanicFailsTheRun")
		}
	}
}

func TestTimersMoveStopAndDie(t *testing.T) {
	w := newWorld(1)
	for id := range 3 {
		w.a.SetTimer(id, 10*ms)
	}
	w.a.SetTimer(0, 30*ms)
	w.a.SetTimer(1, 5*ms)
	w.a.StopTimer(2)
	w.b.SetTimer(0, ms)
	w.b.Crash(kernel.KeepAll)
	w.b.Restart()
	require.Equal(t, []string{"5ms n1 timer 1", "30ms n1 timer 0"}, w.run())
}

func TestPauseKeepsInputInOrder(t *testing.T) {
	w := newWorld(1)
	w.At(50*ms, 0, w.a.Pause())
	w.a.SetTimer(0, 5*ms)
	w.b.Send(1, "first")
	require.Equal(t, []string{"50ms n1 gets first", "50ms n1 timer 0"}, w.run())
}

func TestTimerFollowsADriftingClock(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		drift := sim.Ratio(rapid.Int64Range(-950_000, 9_000_000).Draw(t, "drift"))
		after := time.Duration(rapid.Int64Range(1, int64(time.Minute)).Draw(t, "after"))
		w := newWorld(1)
		w.a.SetTimer(0, after)
		w.a.Drift(drift)
		w.Run(sim.Forever, 1)
		require.Len(t, w.heard, 1)
		require.GreaterOrEqual(t, w.a.Now(), after)
		require.Less(t, w.a.Now(), after+time.Microsecond)
	})
}

func TestEventsRunInOrderOfTimeThenRank(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(1)
		keys := rapid.SliceOfN(rapid.IntRange(0, 999), 1, 300).Draw(t, "keys")
		var ran []int
		for _, key := range keys {
			w.At(time.Duration(key/10), kernel.Rank(key%10), func() { ran = append(ran, key) })
		}
		w.run()
		slices.Sort(keys)
		require.Equal(t, keys, ran)
	})
}

func TestUnitsRoundTrip(t *testing.T) {
	for _, text := range []string{"0%", "1%", "0.0001%", "-12.5%", "100%", "900%"} {
		var r sim.Ratio
		require.NoError(t, r.UnmarshalText([]byte(text)))
		require.Equal(t, text, r.String())
	}
	for _, text := range []string{"1ms..10ms", "0s", "250us..1.5s"} {
		var r sim.Range
		require.NoError(t, r.UnmarshalText([]byte(text)))
		require.Equal(t, text, r.String())
	}
	require.Error(t, new(sim.Ratio).UnmarshalText([]byte("0.5")))
	require.Error(t, new(sim.Range).UnmarshalText([]byte("10ms..1ms")))
	require.Error(t, new(sim.ID).UnmarshalText([]byte("n65")))
}

func Example() {
	w := newWorld(1)
	w.a.Call(func() {
		sim.OpenLog[string](&w.a.Env, "wal").Append("vote")
		if w.a.Sync() == nil {
			w.a.Send(2, "granted")
		}
	})
	fmt.Println(w.run())
	// Output: [11ms n2 gets granted]
}

func TestAnExcusedPanicDoesNotCutAControlEventShort(t *testing.T) {
	w := newWorld(1)
	broken := w.Add(3, func(*sim.Env) sim.Node { panic("at the start") })
	broken.Excuse(true)
	resume := w.a.Pause()
	w.a.Impair(&kernel.DiskFault{FailSyncs: true})
	w.a.Call(func() { panic(w.a.Sync()) })
	w.At(ms, 0, func() {
		resume()
		w.note("resumed")
		broken.Restart()
		w.note("restarted")
	})
	require.Equal(t, []string{"1ms resumed", "1ms restarted"}, w.run())
	require.Nil(t, w.Failure())
	require.False(t, w.a.Up() || broken.Up())
}

func TestADiskCanBeLostWhileItsNodeIsDown(t *testing.T) {
	w := newWorld(1)
	w.a.Call(func() {
		sim.OpenLog[int](&w.a.Env, "log").Append(1)
		require.NoError(t, w.a.Sync())
	})
	w.run()
	w.a.Crash(kernel.LoseAll)
	require.Equal(t, []int{1}, records(w.a))
	w.a.Crash(kernel.LoseDisk)
	require.Empty(t, records(w.a))
}

func TestAClockThatChangedDuringASyncGoesOnThroughACrash(t *testing.T) {
	w := newWorld(1)
	w.a.Impair(&kernel.DiskFault{StallUntil: time.Second})
	w.a.Call(func() { require.NoError(t, w.a.Sync()) })
	w.At(100*ms, 0, func() { w.a.Drift(200 * sim.Percent) })
	w.At(150*ms, 0, func() {
		w.a.Jump(ms)
		w.a.Drift(100 * sim.Percent)
	})
	w.At(200*ms, 0, func() { w.a.Crash(kernel.LoseAll) })
	w.Run(200*ms, 1e6)
	require.Equal(t, (100+150+1+100)*ms, w.a.Now())
}
