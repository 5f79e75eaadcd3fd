package bubble

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/sim"
)

const ms = time.Millisecond

// A world has links of 1ms and syncs of 10ms, and notes the true time of what its nodes say.
type world struct {
	*kernel.Sim
	said []string
}

func newWorld(t *testing.T, observe func(*kernel.Instance, *trace.Observation)) *world {
	needRuntime(t)
	config := kernel.Config{Sync: sim.Range{Min: 10 * ms, Max: 10 * ms}, Messages: Messages(sim.Messages{}), Observe: observe}
	w := &world{Sim: kernel.New(config)}
	before := runtime.NumGoroutine()
	t.Cleanup(func() {
		w.Close()
		require.LessOrEqual(t, runtime.NumGoroutine(), before, "goroutines outlive the run")
	})
	return w
}

func (w *world) say(a ...any) { w.said = append(w.said, fmt.Sprint(w.Now().Round(ms), " ", a)) }

func (w *world) add(handler Handler, main func(*Host)) *kernel.Instance {
	return w.Add(sim.ID(len(w.Envs())+1), func(env *sim.Env) sim.Node {
		h := New(env, handler)
		h.Go(func() { main(h) })
		return h
	})
}

func (w *world) play() {
	links.New(w.Sim, network.Config{Latency: sim.Range{Min: ms, Max: ms}})
	for _, env := range w.Instances() {
		env.Restart()
	}
	w.Run(time.Minute, 10_000)
}

func (w *world) run(t *testing.T, want ...string) {
	t.Helper()
	w.play()
	require.Nil(t, w.Failure())
	require.Equal(t, want, w.said)
}

func TestCallsBlockAndTimeOut(t *testing.T) {
	w := newWorld(t, nil)
	w.add(func(from sim.ID, message any) any {
		time.Sleep(message.(time.Duration))
		return "for " + from.String()
	}, func(*Host) {})
	w.add(nil, func(h *Host) {
		for _, takes := range []time.Duration{5 * ms, 25 * ms, 15 * ms} {
			w.say(h.Call(1, takes, 20*ms))
		}
	})
	w.run(t, "7ms [for n2 <nil>]", "27ms [<nil> no reply in time]", "44ms [for n2 <nil>]")
}

func TestSyncBlocksOneGoroutine(t *testing.T) {
	w := newWorld(t, nil)
	w.add(nil, func(h *Host) {
		time.AfterFunc(3*ms, func() { w.say("meanwhile") })
		w.say(h.Sync())
		kernel.Of(h.env).Impair(&kernel.DiskFault{FailSyncs: true})
		w.say(h.Sync())
	})
	w.run(t, "3ms [meanwhile]", "10ms [<nil>]", "10ms [injected disk error]")
}

func TestTimeIsTheNodesClock(t *testing.T) {
	w := newWorld(t, nil)
	env := w.add(nil, func(*Host) {
		for range 3 {
			time.Sleep(time.Second)
			w.say(time.Now().UTC().Format(time.DateTime))
		}
	})
	w.At(0, 0, func() { env.Drift(100 * sim.Percent) })
	w.At(700*ms, 0, func() { w.At(2*time.Second, 0, env.Pause()) })
	w.run(t, "500ms [2000-01-01 00:00:01]", "2s [2000-01-01 00:00:04]", "2.5s [2000-01-01 00:00:05]")
}

func TestSpinningLetsTimePass(t *testing.T) {
	w := newWorld(t, nil)
	w.add(nil, func(h *Host) {
		for began := time.Now(); time.Since(began) < 3*ms; {
			h.Yield()
		}
		w.say("done")
	})
	w.run(t, "3ms [done]")
}

func TestACrashEndsTheGoroutines(t *testing.T) {
	// The crash comes from an observation, and so on a goroutine of another node.
	var victim *kernel.Instance
	w := newWorld(t, func(_ *kernel.Instance, o *trace.Observation) {
		if o.Kind == trace.Leads {
			victim.Crash(kernel.LoseAll)
		}
	})
	victim = w.add(nil, func(*Host) {
		defer w.say("deferred")
		for range time.Tick(10 * ms) {
			w.say("tick")
		}
	})
	w.add(nil, func(h *Host) {
		time.Sleep(25 * ms)
		h.env.Leads(1)
		w.say("survivor")
	})
	w.run(t, "10ms [tick]", "20ms [tick]", "25ms [survivor]")
}

func explode() { panic("boom") }

func TestAPanicOnAnyGoroutineFailsTheRun(t *testing.T) {
	w := newWorld(t, nil)
	w.add(nil, func(*Host) {
		time.AfterFunc(ms, explode)
		select {}
	})
	w.play()
	require.NotNil(t, w.Failure())
	require.Equal(t, "boom", w.Failure().Value)
	require.Equal(t, "bubble.explode", w.Failure().Site)
}

func TestMessagesLookInsideCalls(t *testing.T) {
	m := kernel.Messages(Messages(sim.Messages{
		Clone:  func(message any) any { return message.(int) + 1 },
		Digest: func(message any) uint64 { return uint64(message.(int)) },
		Recode: func(message any) (any, error) { return message.(int) * 2, nil },
	}))
	require.Equal(t, "int", m.TypeOf(&request{7, 4}))
	require.Equal(t, "4", m.Text(&response{7, 4}))
	require.Equal(t, &request{7, 5}, m.Copy(&request{7, 4}))
	require.Equal(t, 5, m.Copy(4))
	require.Equal(t, uint64(4), m.Digest(&request{7, 4}))
	recoded, err := m.Recoded(&response{7, 4})
	require.NoError(t, err)
	require.Equal(t, &response{7, 8}, recoded)
}

func TestTheCommandThatRebuilds(t *testing.T) {
	for want, info := range map[string]*debug.BuildInfo{
		"build -o simrun ./cmd/simrun": {Path: "x.org/m/cmd/simrun", Main: debug.Module{Path: "x.org/m"}},
		"build -o m .":                 {Path: "x.org/m", Main: debug.Module{Path: "x.org/m"}},
		"install x.org/m/cmd@v1.2.3":   {Path: "x.org/m/cmd", Main: debug.Module{Path: "x.org/m", Version: "v1.2.3", Sum: "h1:"}},
		"build .":                      {Path: "command-line-arguments"},
		"test ./...":                   {Path: "x.org/m.test"},
	} {
		require.Equal(t, want, rebuild(info))
	}
}
