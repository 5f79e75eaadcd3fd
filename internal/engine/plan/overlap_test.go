package plan_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// Every 10 ms by its clock, n2 takes a sample of the world: it sends to n3, starts a sync and reads its clock.
// Each kind of fault leaves a symptom in the samples, by which a test sees from outside whether it is in force.

type sample struct {
	at, clock time.Duration
	isCopy    bool
	rate      sim.Ratio // of the clock since the sample before, which was taken at since
	since     time.Duration
	arrivals  []arrival
	syncedAt  time.Duration // zero if the sync never ended
	syncErr   error
}

type arrival struct {
	at  time.Duration
	lie string
}

type sampler struct {
	env   *sim.Env
	world *world
	last  *sample
}

func (n *sampler) Receive(sim.ID, any) {}

func (n *sampler) Timer(int) {
	s := &sample{at: n.world.now, clock: n.env.Now(), isCopy: kernel.Of(n.env).IsCopy()}
	if n.last != nil {
		s.since = n.last.at
		s.rate = sim.Ratio(int64(s.clock-n.last.clock)*int64(sim.Always)/int64(max(s.at-s.since, 1))) - sim.Always
	}
	n.last, n.world.samples = s, append(n.world.samples, s)
	n.env.Send(3, "ping")
	n.env.StartSync(func(err error) { s.syncedAt, s.syncErr = n.world.now, err })
	n.env.SetTimer(0, 10*ms)
}

type world struct {
	now     time.Duration
	samples []*sample
	sent    map[int]letter // by event
}

type letter struct {
	sample *sample
	lie    string
}

func (w *world) see(e *trace.Event) {
	w.now = e.At
	switch e.Kind {
	case trace.SentEvent:
		w.sent[e.ID] = letter{w.samples[len(w.samples)-1], e.Note}
	case trace.ReceivedEvent:
		l := w.sent[e.Cause]
		l.sample.arrivals = append(l.sample.arrivals, arrival{e.At, l.lie})
	}
}

const sampledFor = 2 * time.Second

func sampleUnder(t *testing.T, plan ...faults.Fault) ([]*sample, *scenario.Result) {
	w := &world{sent: map[int]letter{}}
	target := &scenario.Target{
		Name: "sampler",
		Lies: []faults.Lie{{Name: "boast", Tell: func(*faults.Liar, any) any { return "pong" }}},
		Setup: func(*scenario.Config) (scenario.System, error) {
			return scenario.System{Timeout: time.Second, Start: func(env *sim.Env) sim.Node {
				if env.ID() == 2 {
					env.SetTimer(0, ms)
				}
				return &sampler{env: env, world: w}
			}}, nil
		},
	}
	const file = "{target: sampler, byzantine: n2, network: {latency: 1ms}, workload: {operations: []}}"
	_, s, err := scenario.Parse("f", []byte(file), target)
	require.NoError(t, err)
	s.Calm, s.Faults = sampledFor, plan
	r, err := inspect.Run(target, s, inspect.Hooks{Trace: w.see})
	require.NoError(t, err)
	require.Equal(t, scenario.Pass, r.Verdict)
	return w.samples, r
}

// A symptom is a fault on n2, and what a sample that is taken while it is in force must show.
type symptom struct {
	fault faults.Fault
	shows func(s *sample, f *faults.Fault) bool // nil if there must be no sample at all
}

func unheard(s *sample, _ *faults.Fault) bool { return len(s.arrivals) == 0 }

func arrivesFrom(s *sample, earliest time.Duration) bool {
	return !slices.ContainsFunc(s.arrivals, func(a arrival) bool { return a.at < earliest })
}

func late(s *sample, f *faults.Fault) bool { return arrivesFrom(s, s.at+f.By) }

func told(lie string) func(*sample, *faults.Fault) bool {
	return func(s *sample, _ *faults.Fault) bool {
		return len(s.arrivals) == 0 || slices.ContainsFunc(s.arrivals, func(a arrival) bool { return a.lie == lie })
	}
}

func drifts(s *sample, f *faults.Fault) bool {
	return s.since < f.At || max(s.rate-f.Rate, f.Rate-s.rate) < sim.Percent
}

func syncsFrom(s *sample, earliest time.Duration) bool {
	return s.syncErr != nil || s.syncedAt == 0 || s.syncedAt >= earliest
}

func fails(s *sample, _ *faults.Fault) bool { return s.syncErr != nil || s.syncedAt == 0 }

var symptoms = []symptom{
	{fault: faults.Fault{Do: "crash", Node: "n2"}},
	{fault: faults.Fault{Do: "pause", Node: "n2"}},
	{fault: faults.Fault{Do: "wipe", Node: "n2"}},
	{fault: faults.Fault{Do: "corrupt", Node: "n2"}},
	{fault: faults.Fault{Do: "amnesia", Node: "n2"}},
	{faults.Fault{Do: "isolate", Node: "n2"}, unheard},
	{faults.Fault{Do: "partition", Side: "n2"}, unheard},
	{faults.Fault{Do: "cut", From: "n2", To: "n3"}, unheard},
	{faults.Fault{Do: "one-way", From: "n2", To: "n3"}, unheard},
	{faults.Fault{Do: "bridge", Node: "n1", Side: "n2"}, unheard},
	{faults.Fault{Do: "drop", From: "n2"}, unheard},
	{faults.Fault{Do: "silent", Node: "n2"}, unheard},
	{faults.Fault{Do: "flap", Side: "n2", Every: 30 * ms}, func(s *sample, f *faults.Fault) bool {
		return (s.at-f.At)/f.Every%2 == 1 || unheard(s, f)
	}},
	{faults.Fault{Do: "delay", From: "n2", By: 25 * ms}, late},
	{faults.Fault{Do: "lag", Node: "n2", By: 35 * ms}, late},
	{faults.Fault{Do: "hold", To: "n3"}, func(s *sample, f *faults.Fault) bool { return arrivesFrom(s, f.At+f.For) }},
	{faults.Fault{Do: "duplicate", From: "n2", By: 3 * ms}, func(s *sample, f *faults.Fault) bool {
		return len(s.arrivals) != 1 && (len(s.arrivals) == 0 || s.arrivals[len(s.arrivals)-1].at >= s.arrivals[0].at+f.By)
	}},
	{faults.Fault{Do: "lie", How: "boast", Node: "n2"}, told("boast")},
	{faults.Fault{Do: "replay", Node: "n2"}, told("replayed")},
	{faults.Fault{Do: "twin", Node: "n2", Side: "n3"}, func(s *sample, f *faults.Fault) bool { return s.isCopy || unheard(s, f) }},
	{faults.Fault{Do: "drift", Node: "n2", Rate: 50 * sim.Percent}, drifts},
	{faults.Fault{Do: "wild-clock", Node: "n2", Rate: -40 * sim.Percent}, drifts},
	{faults.Fault{Do: "slow-disk", Node: "n2", By: 4 * ms}, func(s *sample, f *faults.Fault) bool { return syncsFrom(s, s.at+f.By) }},
	{faults.Fault{Do: "stall-disk", Node: "n2"}, func(s *sample, f *faults.Fault) bool { return syncsFrom(s, f.At+f.For) }},
	{faults.Fault{Do: "disk-error", Node: "n2"}, fails},
	{faults.Fault{Do: "disk-error", How: "write", Node: "n2"}, fails},
}

// allSymptoms adds a fault of each lasting kind that has no symptom above. Such a kind is still held
// to leaving every other fault in force, and to leaving nothing behind.
func allSymptoms() []symptom {
	all := slices.Clone(symptoms)
	for _, k := range faults.Kinds {
		if k.Lasts() && !slices.ContainsFunc(symptoms, func(s symptom) bool { return s.fault.Do == k.Name }) {
			all = append(all, symptom{faultOnN2(k), func(*sample, *faults.Fault) bool { return true }})
		}
	}
	return all
}

func faultOnN2(k *faults.Kind) faults.Fault {
	f := faults.Fault{Do: k.Name}
	for key, set := range map[faults.Keys]func(){
		faults.KeyNode:  func() { f.Node = "n2" },
		faults.KeySide:  func() { f.Side = "n2" },
		faults.KeyFrom:  func() { f.From = "n2" },
		faults.KeyTo:    func() { f.To = "n3" },
		faults.KeyBy:    func() { f.By = 25 * ms },
		faults.KeyEvery: func() { f.Every = 30 * ms },
		faults.KeyRate:  func() { f.Rate = 50 * sim.Percent },
	} {
		if k.Needs&key != 0 {
			set()
		}
	}
	return f
}

func during(f *faults.Fault, at time.Duration) bool { return at >= f.At && at < f.At+f.For }

// overrides reports whether a drift sets the clock's rate for a sample in place of another: a clock has only one.
func overrides(later, f *faults.Fault, s *sample) bool {
	return later.Rate != 0 && f.Rate != 0 && later.At > f.At && s.at > later.At && s.since < later.At+later.For
}

func isHealthy(s *sample) bool {
	if s.isCopy {
		return len(s.arrivals) == 0
	}
	return slices.Equal(s.arrivals, []arrival{{at: s.at + ms}}) && s.syncErr == nil && s.syncedAt == s.at && s.rate == 0
}

func TestNoSymptomShowsWithoutItsFault(t *testing.T) {
	healthy, _ := sampleUnder(t)
	for _, symptom := range symptoms {
		f := symptom.fault
		f.At, f.For = 100*ms, 500*ms
		lacks := func(s *sample) bool { return during(&f, s.at) && (symptom.shows == nil || !symptom.shows(s, &f)) }
		require.True(t, slices.ContainsFunc(healthy, lacks), "a run without %s shows its symptom", f.Do)
		_, r := sampleUnder(t, f)
		require.Empty(t, r.Idle)
		require.Contains(t, r.Reached, "fault "+f.Do)
	}
}

func TestEachOfTwoFaultsIsInForceForItsOwnSpan(t *testing.T) {
	r := sim.NewRand(1)
	for _, one := range allSymptoms() {
		for _, other := range allSymptoms() {
			var moments [4]time.Duration
			for i := range moments {
				moments[i] = time.Duration(i)*300*ms + r.Between(50*ms, 250*ms)
			}
			// The second lies within the first, outlasts it, or begins with it.
			for _, spans := range [][4]int{{0, 3, 1, 2}, {0, 2, 1, 3}, {0, 2, 0, 3}, {0, 3, 0, 2}} {
				one.fault.At, one.fault.For = moments[spans[0]], moments[spans[1]]-moments[spans[0]]
				other.fault.At, other.fault.For = moments[spans[2]], moments[spans[3]]-moments[spans[2]]
				checkPair(t, one, other)
			}
		}
	}
}

func checkPair(t *testing.T, first, second symptom) {
	samples, _ := sampleUnder(t, first.fault, second.fault)
	name := fmt.Sprintf("%+v and %+v", first.fault, second.fault)
	begin, end := first.fault.At, max(first.fault.At+first.fault.For, second.fault.At+second.fault.For)
	later := second.fault
	later.At++ // Of two that begin together, the second in the plan is the later.
	healed := 0
	for _, s := range samples {
		if during(&first.fault, s.at) && !overrides(&later, &first.fault, s) {
			require.True(t, first.shows != nil && first.shows(s, &first.fault), "the first is not in force in %+v, of %s", s, name)
		}
		if during(&second.fault, s.at) {
			require.True(t, second.shows != nil && second.shows(s, &second.fault), "the second is not in force in %+v, of %s", s, name)
		}
		if s.at < begin-2*ms || s.at > end+50*ms && s.at < sampledFor-2*ms {
			require.True(t, isHealthy(s), "neither should be in force in %+v, of %s", s, name)
			healed++
		}
	}
	require.GreaterOrEqual(t, healed, int((sampledFor-end)/(10*ms))-6, name)
}

func TestAHoldTakesOverWhatAnEarlierOneReleases(t *testing.T) {
	samples, _ := sampleUnder(t,
		faults.Fault{Do: "hold", At: 100 * ms, For: 200 * ms},
		faults.Fault{Do: "hold", At: 200 * ms, For: 300 * ms, To: "n3"})
	for _, s := range samples[10:50] {
		require.Equal(t, []arrival{{at: 501 * ms}}, s.arrivals)
	}
}

func TestFaultsThatStartTogetherDrawApart(t *testing.T) {
	half := faults.Fault{Do: "drop", Chance: 50 * sim.Percent}
	samples, _ := sampleUnder(t, half, half)
	heard := slices.DeleteFunc(slices.Clone(samples), func(s *sample) bool { return s.arrivals == nil })
	require.InDelta(t, 0.25, float64(len(heard))/float64(len(samples)), 0.08)

	same := 0
	for at := range time.Duration(100) {
		aimed := faults.Fault{At: at * ms, Do: "isolate", Node: faults.Follower}
		if _, r := sampleUnder(t, aimed, aimed); inspect.Firings(r)[0].Fault.Node == inspect.Firings(r)[1].Fault.Node {
			same++
		}
	}
	require.InDelta(t, 50, same, 15, "each of two followers is as likely, for each fault")
}

func TestAFaultThatChangesNothingIsNotReached(t *testing.T) {
	for why, plan := range map[string][]faults.Fault{
		"the calm phase or the end came first":  {{At: 3 * time.Second, Do: "crash", Node: "n2"}},
		"the trigger never came":                {{When: "leads", Do: "crash", Node: "n2"}},
		"the fault before it never fired":       {{When: "leads", Do: "pause", Node: "n2"}, {Then: true, Do: "crash", Node: "n2"}},
		"a role fitted nobody":                  {{Do: "crash", Node: faults.Former}},
		"the role fitted no Byzantine node":     {{Do: "silent", Node: faults.Leader}},
		"no message matched":                    {{Do: "drop", Nth: 400}},
		"the chance is 0%":                      {{Do: "drop", Chance: sim.Never}},
		"no message would have come":            {{Do: "one-way", From: "n3", To: "n2"}},
		"would have come over those links":      {{Do: "crash", Node: "n3", For: sim.Forever}, {Do: "isolate", Node: "n3"}},
		"the node was down":                     {{Do: "crash", Node: "n2", For: sim.Forever}, {Do: "jump", Node: "n2", By: ms}},
		"the node made no sync meanwhile":       {{Do: "disk-error", Node: "n1"}},
		"the node had nothing to do meanwhile":  {{At: ms, Do: "pause", Node: "n1"}},
		"the node was down anyway":              {{Do: "pause", Node: "n2"}, {At: 5 * ms, For: ms, Do: "crash", Node: "n2"}},
		"no client was free, with an operation": {{At: ms, Do: "request", Node: "n1"}},
		"between the twin and its side":         {{Do: "twin", Node: "n2", Side: "n1"}},
		"nothing that it could lie about":       {{Do: "lie", How: "boast", Node: "n2", To: "n1"}},
	} {
		_, r := sampleUnder(t, plan...)
		require.NotEmpty(t, r.Idle, why)
		last := r.Idle[len(r.Idle)-1]
		require.Equal(t, len(plan)-1, last.Index, why)
		require.Contains(t, last.Why, why)
		require.NotContains(t, r.Reached, "fault "+plan[last.Index].Do, why)
		require.NotContains(t, r.Reached, scenario.ReachedByzantine, why)
	}
}
