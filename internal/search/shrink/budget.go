package shrink

import (
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// Shrinking is bounded by the events that it simulates, so that its result is the same on any machine.
const (
	// A long run gets more than that, so that some edits can be tried at all: so many runs to cut it short,
	// and so many for each attempt.
	runsToCutShort = 30
	runsPerAttempt = 100

	// The share of an attempt's budget that may be spent by the end of each phase. The last phase may spend all.
	coarseShare   = 25 * sim.Percent
	chancesShare  = 50 * sim.Percent
	lineShare     = 90 * sim.Percent
	reseedShare   = 25 * sim.Percent // to find another failing seed for a second attempt
	fewEnoughKept = 8                // faults; a result with more is hard to read, and earns that second attempt
)

// What else takes time, counted in events.
const (
	runCost   = 100 // starting a run
	faultCost = 4   // checking and scheduling a fault
	// A fault on one message looks at every message of the run, and so many looks cost as much as an event.
	looksPerEvent = 16
	// An event of a traced run costs so many plain ones.
	tracedEventCost = 4
)

// An effort is how hard shrinking tries. Rounds say under how many seeds an edit is tried. They begin with one seed,
// to take the cheap gains first.
type effort struct {
	budget int // the events of one attempt

	// While operations and chances are still drawn, another seed is a wholly different run of the same kind.
	coarseRounds []int
	// Once they are listed another seed only moves latencies and timers. Late rounds have few lines left, and so cheap runs.
	lineRounds []int
	// Each chance that stays becomes a line for every message that it hit, so it is worth many seeds to be rid of it.
	seedsToDropChance int
	// With less left to chance, faults and clients get one more round.
	seedsAfterChances int
	// The other seeds are below this, so that the one in the saved file is short.
	otherSeedLimit uint64

	// thorough says that there are runs enough to sort out single messages, and for a second attempt.
	thorough bool
}

var (
	// A second or two for a fast target.
	usualEffort = effort{
		budget: 9_000_000, coarseRounds: []int{1, 12, 60}, lineRounds: []int{1, 6, 30, 150},
		seedsToDropChance: 400, seedsAfterChances: 60, otherSeedLimit: 100_000, thorough: true,
	}
	// An event of a whole program takes a hundred times as long, so this is some hundreds of runs: half a minute
	// for a large server. Its other seeds lie close together, since programs start faster for those.
	effortForPrograms = effort{
		budget: 800_000, coarseRounds: []int{1, 4}, lineRounds: []int{1, 6},
		seedsToDropChance: 12, seedsAfterChances: 4, otherSeedLimit: 64,
	}
)

func effortFor(t *scenario.Target) effort {
	if t.Processes {
		return effortForPrograms
	}
	return usualEffort
}

const (
	// Times and parameters have many variants and gain little, so they are edited only in rounds of at most so many seeds.
	mostSeedsToSimplify = 6
	// Triggers and roles are resolved before this round of lineRounds, when what goes easily has gone.
	seedsWhenResolving = 6
	// One fault that replaces several on single messages hits more messages than they did, so it gets a few seeds.
	mostSeedsToMerge = 4
	// Removing several lines at once seldom works, and removing a node changes the whole run. They get a part of the seeds.
	severalLinesDivisor = 4
	nodeDivisor         = 2
	// A usual run's worth of a long run is cheap, but fails only under some seeds. A longer stretch gets fewer in proportion.
	seedsToCutShort = 400
	// A second attempt looks for a failing seed among so many.
	seedsToStartAnew = 1000
)

// lowestHalvedChance is where halving a chance stops. Below it, few enough messages are hit to list them.
const lowestHalvedChance = 2 * sim.Percent

func costOf(s *scenario.Scenario, r *scenario.Result) int {
	looks := 0
	for i := range s.Faults {
		if onOneMessage(s.Faults[i]) {
			looks += r.Messages
		}
	}
	return r.Events + runCost + faultCost*len(s.Faults) + looks/looksPerEvent
}

func shareOf(events int, share sim.Ratio) int { return events * int(share) / int(sim.Always) }

// dividedUp returns a part of some seeds, rounded up so that there is always one.
func dividedUp(seeds, divisor int) int { return (seeds + divisor - 1) / divisor }
