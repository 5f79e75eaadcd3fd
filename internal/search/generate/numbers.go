package generate

import (
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/sim"
)

// Every number by which a seed is drawn. A time is in the target's time-outs, or in percent of one, so that no
// target needs tuning. Measure a change with the zoo.

// UsualRun is the most time-outs that a run lasts before its calm phase, unless it is asked to be longer.
const UsualRun = 24

// The cluster.
var (
	// How often a seed draws a size and options anew, if the target does not take them together.
	configurationTries = 200
	// That a seed features one of the target's own kinds of fault. They would be rare among the many built-in ones.
	featureOwnKind = oneIn(3)
	// That a seed which features changes of membership makes its size even. The quorums of an even size and of the
	// sizes next to it overlap least, so that is where a change is dangerous.
	evenSize = oneIn(2)
	// Nodes outside the first configuration, if a kind can use them. Without any, a change only removes and adds back.
	spareNodes = oneOf(weights{0: 1, 1: 2, 2: 1})

	// Honest nodes beside the Byzantine ones that are asked for. It takes two to disagree.
	fewestHonest = 2
	// A cluster grows until it tolerates the Byzantine nodes that are asked for. No known protocol needs more
	// than this many nodes for each, and one more.
	nodesPerByzantine = 5
	// That a seed has no Byzantine node, though the target tolerates some. It must survive plain faults too.
	noByzantine = oneIn(5)
	// That it has any number of them. Otherwise it has as many as are tolerated, which leaves no slack.
	anyByzantineCount = oneIn(3)
	// How many honest nodes, from n1 on, the next Byzantine node is picked among. Protocols that rotate their
	// leader begin with the first nodes, and a faulty leader can do the most harm.
	byzantineAmongFirst = oneOf(weights{1: 2, 2: 2, sim.MaxNodes: 1})
)

// The healthy network and disks. A round trip stays well within a time-out, as liveness needs; slower messages are faults.
var (
	// The longest latency, in percent. Slow networks keep more messages in flight when a fault strikes.
	longestLatency = oneOf(weights{1: 2, 3: 2, 8: 2, 16: 1})
	// The longest latency over the shortest. The wider the spread, the more messages overtake each other.
	latencySpread = oneOf(weights{2: 1, 10: 2, 50: 1})
	// The shape of latency within its range. The flat one, which has no name here, reorders the most.
	latencyShape = choice[string]{"", "", "", network.Distributions[1], network.Distributions[2]}
	// That links keep order, though the target does not need it. One late message then holds up all behind it.
	orderedLinks = oneIn(8)
	// That every message is encoded and decoded. It is slow, and a bug in a codec shows in nearly any such run.
	encodeMessages = oneIn(32)
	// That one node's messages are always slow, and their latency in percent. Its answers come after a quorum's.
	slowSender        = oneIn(8)
	slowSenderLatency = span{8, 16}
	// That a sync takes time, so that a crash can find writes unsynced; and the longest that it takes, in percent.
	slowSyncs   = oneIn(3)
	longestSync = oneOf(weights{1: 1, 2: 1, 6: 1})
	// The longest sync over the shortest, so that the disks of a cluster do not keep in step.
	syncSpread = time.Duration(4)
)

// The length of a run, in time-outs.
var (
	// Before the first episode. Most runs wait for a leader and a write, so that there is something to lose.
	warmUp = oneOf(weights{0: 1, 2: 1, 3: 6, 4: 4})
	// From then to the calm phase. Short runs are cheap, and long ones have room for several changes of leader.
	faultyTime = oneOf(weights{5: 1, 7: 1, 10: 1, 14: 1, 20: 1})
)

// The clients.
var (
	// Few clients on few keys, so that operations conflict and histories are quick to check.
	clientCount = oneOf(weights{1: 1, 2: 2, 3: 2, 4: 1})
	keyCount    = oneOf(weights{1: 3, 2: 1})
	// Percent of operations that read. Writes alone make long logs, and reads find stale state.
	readShare = oneOf(weights{0: 1, 20: 1, 50: 2, 70: 1})
	// Percent of operations that go to a random node. That is how a client comes upon a deposed leader.
	roamShare = oneOf(weights{0: 1, 30: 1, 100: 2})
	// The longest wait between a client's operations, in percent. Some bugs need load, and others an idle leader.
	longestThink = oneOf(weights{30: 1, 100: 1, 200: 1, 400: 1, 800: 1})
	// A client's time-out, in percent, so that it retries before, during or after an election.
	clientTimeout = oneOf(weights{50: 1, 100: 1, 200: 1})
	// Time-outs before a client gives up; 0 is never. An abandoned write may still take effect much later.
	clientAttempts = oneOf(weights{0: 1, 1: 1, 2: 1})
	// That a client has several operations in progress, if the target allows it, and how many at most.
	// Each one makes the history slower to check.
	pipelining      = oneIn(3)
	mostOutstanding = 4
	// Operations that a client may draw beyond what its mean wait leaves time for, so that even the slowest has some.
	extraOperations = 2
)

// Loss, duplication and delay by chance, which go on under the whole plan.
var (
	// Percent of messages, drawn for each of the three. Mostly it is low, so that the cluster makes progress.
	messageChance = oneOf(weights{0: 2, 1: 4, 3: 1, 10: 1, 25: 1})
	// A larger cluster than this has its chances divided. It sends so many messages that shrinking could not sort them out.
	smallCluster        = 5
	largeClusterDivisor = sim.Ratio(3)
	// The longest delay, in percent. Beyond 100, a message can arrive in a later epoch.
	longestDelay = oneOf(weights{30: 1, 100: 1, 200: 1, 400: 1})
)

// The plan.
var (
	// The weight of a kind that states none.
	usualWeight = 2
	// How many kinds a seed chooses for itself. A few kinds that strike often go deeper than all of them once each.
	chosenKindCount = oneOf(weights{1: 1, 2: 1, 3: 1})
	// Episodes in a usual run. They overlap, and more of them would keep the cluster from doing anything.
	episodeCount = oneOf(weights{2: 2, 3: 2, 4: 1, 5: 1})
	// A longer run has that many again in each stretch of so many time-outs, which leaves quiet times between them;
	// but only for so many stretches, so that its scenario stays small.
	stretchLength = time.Duration(2 * UsualRun)
	mostStretches = 100

	// Byzantine faults in a plan. An attack often takes several at once, such as a lie to one node and silence to another.
	byzantineFaultCount = oneOf(weights{1: 1, 3: 1, 4: 1, 6: 1})
	// That one of them comes in an episode. Otherwise it is there from the start, as a faulty node is.
	byzantineEpisode = oneIn(5)
	// How long it then lasts: until the calm phase, or for ever, which tests that it cannot stop progress.
	byzantineFaultLength = choice[time.Duration]{0, sim.Forever}

	// That a seed writes through each new leader and reads from the one before, which is how a stale read shows;
	// and for how many leaders. Seeds that hold back a leader's replies always do.
	formerLeaderReads     = oneIn(4)
	formerLeaderReadCount = 3
	// Latencies from the leader's applying a write to that read, by when the writer has its answer.
	formerLeaderReadWait = time.Duration(3)

	// That one fault outlasts the calm phase, if a quorum can do without its node. Progress must not depend on healing.
	permanentFault = oneIn(5)
	// Whom it hits. Losing the leader forces an election among the rest.
	permanentVictim = choice[faults.Who]{faults.Leader, faults.Leader, faults.Follower}
	// That it takes the whole node away, though the target also promises progress with only some links cut; and how.
	permanentlyWhole   = oneIn(3)
	permanentNodeKinds = choice[*faults.Kind]{plan.Crash, plan.Crash, plan.Isolate}
	// Otherwise which links it cuts. A node that is heard but does not hear, or the reverse, disrupts the most.
	permanentLinkKinds = choice[*faults.Kind]{plan.Cut, plan.OneWay, plan.OneWay}
	permanentLinkPeers = choice[faults.Who]{faults.Follower, faults.All}
	permanentlyInbound = oneIn(2)
)

// Whole programs.
var (
	// That a sync takes time. Their other goroutines go on meanwhile, which is where many races are.
	slowProgramSyncs = chance{times: 4, in: 5}
	// That goroutines are held up under the whole plan. A race seldom shows unless another fault follows it.
	preemptedThroughout = oneIn(3)
	// That a seed crashes them in the middle of one kind of work, and how often. Recovery from half of a job is
	// the code that is least tested, and a crash at a random time nearly always misses it.
	interrupted   = chance{times: 2, in: 3}
	interruptions = oneOf(weights{4: 1, 8: 1, 12: 1})
	// The longest that a node then stays down, in percent. The cluster is to go on working, for the next one.
	interruptionLength = 20
	// That the work is what follows a mark, and not a system call; how long each of its syncs then takes, in percent;
	// and among how many of them the crash falls.
	interruptedAfterMark = chance{times: 3, in: 5}
	interruptedSync      = 2
	interruptedSyncs     = oneOf(weights{3: 1, 6: 1, 12: 1})
	// Otherwise, that the crash comes right after an answer to a client, which must be durable by then.
	interruptedAfterReply = oneIn(3)
)

// An episode.
var (
	// Its faults. A deep bug needs the same misfortune several times running.
	episodeSteps = oneOf(weights{2: 1, 4: 1, 6: 1})
	// Firings of an episode that strikes on every trigger: enough to hit each node of a small cluster a few times.
	mostFirings = 12
	// The mean length of its faults, in percent: from just enough for an election to enough for several.
	meanFaultLength = oneOf(weights{100: 1, 200: 1, 400: 1})
	// The longest wait from a trigger to its fault, in latencies. With none the fault falls between two effects of
	// one handler, and with a few it falls when some nodes have heard and others have not.
	longestReaction = oneOf(weights{0: 3, 1: 1, 3: 1, 8: 1})
	// That it begins as early as it may, which leaves it the most time to play out.
	earlyStart = oneIn(2)
	// That only the leader's commits trigger it. A leader commits first, when it alone knows.
	leaderCommitsOnly = chance{times: 2, in: 3}

	// That a whole program's system call triggers it, if a sync could; which call; and that only some files count.
	// A program reports little else, and the moments around a sync are when a crash can find its files half changed.
	onSystemCall = oneIn(2)
	systemCalls  = choice[trace.Kind]{
		trace.Syncs, trace.Syncs, trace.Synced, trace.Synced, trace.Writes, trace.Renames, trace.Renamed, trace.Sending,
	}
	onSomeFiles = oneIn(2)

	// That each of its faults comes together with the seed's featured kind, or else with one of its chosen kinds.
	// An operator's action is most dangerous during a fault.
	withFeaturedKind = chance{times: 2, in: 3}
	withChosenKind   = oneIn(4)
	// That a client's request comes with each, so that there is a fresh operation to lose.
	withRequest = oneIn(2)

	// How long replies to a leader are held back, in percent: until it has been deposed, or leads again.
	heldRepliesLength = span{150, 500}
	// Latencies from then until it is cut off, so that its last messages get out and are answered.
	heldRepliesLead = time.Duration(2)
	// The longest latency over the longest time that a node stays down for a quick restart. It is back before the answer comes.
	quickRestartDivisor = time.Duration(4)
)

// The patterns of an episode. Cutting leaders off is the likeliest, for most bugs of consensus need a change of leader.
var (
	patterns = choice[*pattern]{
		anyFault, anyFault, anyFault,
		cutOffLeaders, cutOffLeaders, cutOffLeaders, cutOffLeaders,
		restartAfterSend,
		simultaneousTimeouts,
		blockMessageType, blockMessageType,
	}

	// One of the seed's chosen kinds, on any trigger. Marks are likelier, for they are where the target says to aim.
	anyFault = &pattern{
		triggers: choice[trace.Kind]{
			byClock, byClock, trace.Leads, trace.Commits, trace.Enters, trace.Syncs, trace.Restarts,
			trace.Marks, trace.Marks, trace.Marks, trace.Sends, trace.Receives,
		},
		repetitions: choice[repetition]{atRandomTimes, atRandomTimes, oneAfterAnother, onEveryTrigger},
	}
	// Leaders that do not last leave logs that differ, and decisions that few know of.
	cutOffLeaders = &pattern{
		kinds:       choice[*faults.Kind]{plan.Isolate, plan.Isolate, plan.Partition, plan.Partition, plan.Crash},
		triggers:    choice[trace.Kind]{trace.Leads, trace.Leads, trace.Commits},
		repetitions: choice[repetition]{oneAfterAnother},
		holdReplies: oneIn(4),
	}
	// A node that restarts just after it has spoken shows what it had not made durable.
	restartAfterSend = &pattern{
		kinds:        choice[*faults.Kind]{plan.Crash},
		triggers:     choice[trace.Kind]{trace.Sends, trace.Sends, trace.Marks, trace.Enters, trace.Syncs, trace.Commits},
		repetitions:  choice[repetition]{onEveryTrigger, onEveryTrigger, oneAfterAnother},
		quickRestart: true,
	}
	// Timers that run out together make rival candidates.
	simultaneousTimeouts = &pattern{
		kinds:       choice[*faults.Kind]{plan.Jump, plan.Jump, plan.Pause},
		triggers:    choice[trace.Kind]{byClock, byClock, trace.Enters, trace.Leads},
		repetitions: choice[repetition]{atRandomTimes, oneAfterAnother},
	}
	// Without one type of message a protocol stops halfway through a phase; when they come late it has moved on.
	blockMessageType = &pattern{
		kinds:        choice[*faults.Kind]{plan.Drop, plan.Drop, plan.Hold, plan.Delay},
		triggers:     choice[trace.Kind]{byClock, byClock, trace.Leads, trace.Sends},
		repetitions:  choice[repetition]{atRandomTimes, oneAfterAnother},
		oneLongFault: oneIn(2),
	}
)

// The uniform strategy. It is the baseline that the rest is measured against, so these are middling values, and are not tuned.
var (
	uniformLatency       = span{1, 5} // percent
	uniformLongestSync   = 1          // percent
	uniformRunLength     = 20         // time-outs
	uniformClients       = 3
	uniformKeys          = 2
	uniformRoamShare     = 50 // percent of operations
	uniformAttempts      = 3
	uniformMessageChance = 1             // percent of messages
	uniformLongestDelay  = 2             // time-outs
	uniformFaultCount    = 10            // in a usual run
	uniformFaultLength   = span{50, 800} // percent
)
