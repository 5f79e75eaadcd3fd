package streams_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/streams"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/sim"
)

const (
	ms     = time.Millisecond
	second = time.Second
)

// A world is two machines with one connection, which a dials.
type world struct {
	*kernel.Sim
	a, b *machine

	dice                sim.Rand
	loss, copies, delay int     // each in percent
	cuts                [2]bool // of what a and b send
}

// A machine writes down what its process is told, and accepts a call.
type machine struct {
	*kernel.Instance
	stack    *streams.Stack
	id       int64
	called   bool
	open     bool
	received string
	news     []string // all but data
	newsAt   time.Duration
}

func newWorld(seed uint64) *world {
	w := &world{Sim: kernel.New(kernel.Config{Seed: seed, Messages: streams.Messages}), dice: sim.NewRand(seed)}
	w.SetNetwork(w)
	w.a, w.b = w.add(1), w.add(2)
	return w
}

func (w *world) add(id sim.ID) *machine {
	m := new(machine)
	m.Instance = w.Add(id, func(*sim.Env) sim.Node {
		m.stack.PowerOn()
		m.stack.Run()
		return m
	})
	m.stack, m.Machine = streams.New(m.Instance, m.take), m
	m.Restart()
	return m
}

func (w *world) Route(from *kernel.Instance, to sim.ID, typ trace.Name, body any) {
	happens := func(percent int) bool { return w.dice.IntN(100) < percent }
	for again := !w.cuts[from.ID()-1]; again; again = happens(w.copies) {
		takes := ms
		if happens(w.delay) {
			takes = w.dice.Between(ms, second)
		}
		if !happens(w.loss) {
			w.Transmit(&kernel.Packet{From: from, To: w.Instances()[to-1], Type: typ, Body: body}, takes)
		}
	}
}

func (w *world) wait(d time.Duration) {
	if !w.Run(w.Now()+d, 1e6) {
		panic(fmt.Sprint("the run has stopped: ", w.Failure()))
	}
}

func (w *world) dial() {
	w.a.id = 2
	w.a.tell(frame.Frame{Kind: frame.Dial, A: int64(streams.IP(1).At(40000)), B: int64(streams.IP(2).At(80))})
}

func connected(seed uint64) *world {
	w := newWorld(seed)
	w.dial()
	w.wait(second)
	w.a.news = nil
	return w
}

func (m *machine) tell(f frame.Frame) {
	f.ID = m.id
	m.Call(func() { m.stack.Send(&f) })
}

func (m *machine) write(text string) { m.tell(frame.Frame{Kind: frame.Data, Data: []byte(text)}) }

func (m *machine) take(f frame.Frame) {
	news := map[frame.Kind]string{frame.Accept: "accepted", frame.Finish: "finished", frame.Reset: "reset"}[f.Kind]
	switch {
	case f.Kind == frame.Dial:
		m.id, m.called, m.open = f.ID, true, true
	case f.Kind == frame.Accept:
		m.open = true
	case f.Kind == frame.Data && len(m.news) > 0 && m.news[len(m.news)-1] != "accepted":
		news = "data after the end"
	case f.Kind == frame.Data:
		m.received += string(f.Data)
	case f.Kind == frame.Reset && f.A != 0:
		news = "timed out"
	}
	if news != "" {
		m.news, m.newsAt = append(m.news, news), m.Sim().Now()
	}
}

func (m *machine) Receive(_ sim.ID, message any) {
	m.stack.Receive(message)
	if m.called {
		m.called = false
		m.stack.Send(&frame.Frame{Kind: frame.Accept, ID: m.id})
	}
}

func (m *machine) Crashed(loss kernel.Loss, dice *sim.Rand) (uint64, string) {
	m.open = false
	if loss == kernel.KeepAll {
		m.stack.Kill(dice)
	} else {
		m.stack.PowerOff()
	}
	return 0, ""
}

func (m *machine) Missed(message any)      { m.stack.Receive(message) }
func (*machine) Timer(int)                 {}
func (*machine) Corrupt(string, *sim.Rand) {}

// storm has both ends write while the network does its worst, and then heals that. It returns what each wrote.
func (w *world) storm(t *rapid.T) (written [2]string) {
	percent := rapid.SampledFrom([]int{0, 10, 50})
	w.loss, w.copies, w.delay = percent.Draw(t, "loss"), percent.Draw(t, "copies"), percent.Draw(t, "delay")
	w.dial()
	for i := range rapid.IntRange(1, 100).Draw(t, "steps") {
		side := rapid.IntRange(0, 1).Draw(t, "side")
		switch m := []*machine{w.a, w.b}[side]; {
		case w.dice.OneIn(10):
			w.cuts[side] = !w.cuts[side]
		case m.open:
			piece := fmt.Sprint(i, ",")
			m.write(piece)
			written[side] += piece
		}
		w.wait(rapid.SampledFrom([]time.Duration{0, ms, 100 * ms, 500 * ms}).Draw(t, "pause"))
	}
	w.loss, w.cuts = 0, [2]bool{}
	return written
}

const longEnough = 5 * time.Minute

func TestBytesArriveOnceAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(rapid.Uint64().Draw(t, "seed"))
		defer w.Close()
		written := w.storm(t)
		w.wait(longEnough)
		require.Equal(t, written, [2]string{w.b.received, w.a.received})
		w.a.write("last")
		w.a.tell(frame.Frame{Kind: frame.Finish, A: 1})
		w.wait(longEnough)
		require.Equal(t, written[0]+"last", w.b.received)
		require.Equal(t, []string{"accepted"}, w.a.news)
		require.Equal(t, []string{"finished"}, w.b.news)
	})
}

func TestACrashTakesOnlyTheEndOfAStreamAndIsNoticedByAWriter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(rapid.Uint64().Draw(t, "seed"))
		defer w.Close()
		written := w.storm(t)
		victim, survivor := w.a, w.b
		if rapid.Bool().Draw(t, "the one that was called") {
			victim, survivor = w.b, w.a
			slices.Reverse(written[:])
		}
		hadConnection := victim.open
		victim.Crash(rapid.SampledFrom([]kernel.Loss{kernel.KeepAll, kernel.LoseAll}).Draw(t, "loss"))
		w.wait(rapid.SampledFrom([]time.Duration{0, second, 10 * second}).Draw(t, "down"))
		victim.Restart()
		w.wait(longEnough)
		require.True(t, strings.HasPrefix(written[0], survivor.received), "%q of %q", survivor.received, written[0])
		require.True(t, strings.HasPrefix(written[1], victim.received), "%q of %q", victim.received, written[1])
		require.NotContains(t, survivor.news, "data after the end")
		if hadConnection && survivor.open {
			survivor.write("anyone?")
			w.wait(longEnough)
			require.Contains(t, survivor.news, "reset")
			require.NotContains(t, victim.received, "anyone?")
		}
	})
}

func TestACutStallsAConnectionUntilItHeals(t *testing.T) {
	w := connected(1)
	w.cuts[0] = true
	w.a.write("one,")
	w.a.write("two")
	w.wait(10 * second)
	require.Empty(t, w.b.received)
	w.cuts[0] = false
	w.wait(2 * second)
	require.Empty(t, w.b.received, "the waits have doubled")
	w.wait(second)
	require.Equal(t, "one,two", w.b.received)
	require.Empty(t, append(w.a.news, w.b.news...))
}

func TestAKillClosesOrResets(t *testing.T) {
	outcomes := func(written string) (all []string) {
		for seed := range uint64(20) {
			w := connected(seed)
			w.a.write(written)
			w.b.write("last words")
			w.wait(second)
			w.b.Crash(kernel.KeepAll)
			w.wait(ms)
			assert.Equal(t, "last words", w.a.received)
			all = append(all, strings.Join(w.a.news, ", "))
		}
		slices.Sort(all)
		return slices.Compact(all)
	}
	assert.Equal(t, []string{"finished", "reset"}, outcomes("x"))
	assert.Equal(t, []string{"reset"}, outcomes(strings.Repeat("x", frame.WindowSize)), "a writer that waits for room must be woken")
}

func TestOnlyAMachineWithPowerRefusesACall(t *testing.T) {
	for loss, want := range map[kernel.Loss]string{kernel.KeepAll: "[reset] at 2ms", kernel.LoseAll: "[timed out] at 2m7s"} {
		w := newWorld(1)
		w.b.Crash(loss)
		w.dial()
		w.wait(time.Hour)
		assert.Equal(t, want, fmt.Sprint(w.a.news, " at ", w.a.newsAt))
	}
}

func TestAPowerFailureIsSilent(t *testing.T) {
	keepAlive := frame.Frame{Kind: frame.KeepAlive, A: int64(15 * second), B: int64(135 * second)}
	userTimeout, data := frame.Frame{Kind: frame.KeepAlive, C: int64(20 * second)}, frame.Frame{Kind: frame.Data, Data: []byte("x")}
	for name, c := range map[string]struct {
		does []frame.Frame
		down time.Duration
		want string
	}{
		"to one that is idle":                 {nil, 10 * second, "[]"},
		"until data meets the restart":        {[]frame.Frame{data}, 10 * second, "[reset] after 13s"},
		"until a probe does":                  {[]frame.Frame{keepAlive}, 10 * second, "[reset] after 14s"},
		"until keep-alive gives up":           {[]frame.Frame{keepAlive}, time.Hour, "[timed out] after 2m29s"},
		"until retransmissions do":            {[]frame.Frame{data}, time.Hour, "[timed out] after 15m24s"},
		"or the time that the program allows": {[]frame.Frame{userTimeout, data}, time.Hour, "[timed out] after 20s"},
	} {
		w := connected(1)
		w.b.Crash(kernel.LoseAll)
		for _, f := range c.does {
			w.a.tell(f)
		}
		w.wait(c.down)
		w.b.Restart()
		w.wait(time.Hour)
		got := fmt.Sprint(w.a.news)
		if w.a.news != nil {
			got += fmt.Sprint(" after ", (w.a.newsAt - second).Round(second))
		}
		assert.Equal(t, c.want, got, name)
	}
}

func TestKeepAliveLeavesASoundConnectionAlone(t *testing.T) {
	w := connected(1)
	w.loss = 10
	w.a.tell(frame.Frame{Kind: frame.KeepAlive, A: int64(15 * second), B: int64(135 * second)})
	w.wait(time.Hour)
	require.Empty(t, append(w.a.news, w.b.news...))
	require.Greater(t, w.Delivered(), 200)
}
