package story

// This file is the one table of what facts are worth. The numbers mean nothing but the order that they make.
// After changing one, read the stories in report/testdata and those of the zoo.

// A weight says how much a fact helps to explain a failure. The weightiest facts are told first.
type weight int

// The levels, in terms of which the rest is given.
const (
	breaksPromise weight = 1000 // a culprit
	needed        weight = 200  // the failure needs it; nothing lowers a fact of this weight or more
	central       weight = 90   // it is about the violation's own epoch, index or request
	related       weight = 65   // it may well have played a part
	background    weight = 45   // it helps only if it is recent, and there is room
	worthTelling  weight = 38   // nothing lighter is told, even if there is room
	marginal      weight = 15   // it is told only if a bonus lifts it
)

// In a scenario this small, as after shrinking, everything is taken to have played a part.
const (
	fewFaults     = 10
	fewOperations = 5
)

// Observations.
const (
	electionInFocus = central + 10 // who led the epoch in which it went wrong
	otherElection   = central - 5  // elections divide any story into its chapters
	voteInFocus     = central + 10 // two leaders of one epoch are explained by who voted for each
	epochWentBack   = central + 10 // a node has forgotten something that it must not
	ownCommit       = central - 10 // an index in focus, on a node in focus
	otherCommit     = related      // an index in focus, on another node
	notableRestart  = related + 10 // with an erased disk, of a node in focus, or in a small scenario
)

// Marks, by what their arguments name, and what adds to that.
const (
	markOfIndex   = related       // an index in focus
	markOfRequest = worthTelling  // a request in focus
	markOfMembers = related + 10  // who the members are decides every quorum
	markOfEpoch   = background    // the epoch that the violation names
	markElsewhere = marginal      // only some other epoch
	markInStall   = worthTelling  // with no culprit to go by, any mark may be the clue
	markOfProgram = background    // a whole program reports little, so that none can be ruled out
	otherMark     = marginal + 10 // one that names nothing in focus

	markOnFocusNodeBonus   weight = 8
	markInLastHandlerBonus weight = 40 // it shows which branch the failing code took
	markInCausalChainBonus weight = 4
)

// Faults. One starts as related.
const (
	faultLosesWritesBonus weight = 10
	faultOnFocusNodeBonus weight = 15
)

// Messages.
const (
	// A disturbed message is worth what the observations that it caused are, up to this.
	maxMessageEffect = central + 10
	// One that led to a culprit is central, less this for each message in between.
	penaltyPerHop weight = 5
	// With no marks to tell, an ordinary one that led to a culprit is related, less this for each message in between.
	plainPenaltyPerHop weight = 1
	// A proposal or handover shows where a disputed entry came from.
	disputedEntrySource = central + 5
	// In a small scenario, so many different lies are central: two, since equivocation takes two.
	centralLies = 2
)

// Whole programs.
const (
	lostData         = central + 10 // what a power failure took
	faultCue         = central      // the system call or log line at which a fault struck
	lastLogLine      = central + 10 // of a program that has failed; each earlier one is worth less
	clientsLastWords = central + 10 // in a stall, they tell of a wrong port or a certificate that has expired
	reasonToExit     = central + 10 // of a node that is missing from a stalled cluster
	brokenConnection = background
)

// How a run ends.
const (
	finalState    = central
	lastLogChange = related + 10 // where a stalled node stopped
	sendingHabit  = central - 10 // what a stalled node is waiting for

	endingInFocusBonus weight = 10 // the state or habit involves a node in focus
	// Once one habit with some type of message is told, another with that type adds little.
	similarHabitPenalty weight = 20
)

// What ranking takes away.
const (
	// For each weightier fact on the same topic, so that no topic fills the story.
	sameTopicPenalty weight = 5
	// For a minor fact that happens again and again, which suggests that it is routine.
	routinePenalty weight = 10
	// For each time-out between a fact and the next culprit.
	agePenalty    weight = 1
	maxAgePenalty weight = 20
	// In a stall, for each time-out since the faults ended: what happens long after is a symptom, not a cause.
	calmAgePenalty    weight = 5
	maxCalmAgePenalty        = central
)
