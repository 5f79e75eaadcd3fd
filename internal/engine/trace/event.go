// Package trace is the words in which a run is told: the [Observation]s that checkers, triggers and studies read
// as it goes, and the [Event]s that are made only when someone looks on.
package trace

import (
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// An EventKind says which fields of an [Event] are set.
type EventKind uint8

// The kinds of event.
const (
	SentEvent     EventKind = iota + 1 // Peer, Type, Nth, Fate, Takes, Text, Contents, and Note if altered
	ReceivedEvent                      // Peer, Type, Text as it is on arrival; Cause is the SentEvent
	MissedEvent                        // like ReceivedEvent, but the node was down
	TimerEvent                         // Nth is the timer's id
	CallEvent                          // a handler for After, Call or StartSync
	ObservedEvent                      // Observation, its Message as Text, a mark's name as Type. A crash's Cause is its fault
	LogEvent                           // Text
	StateEvent                         // State, Annotations
	FaultEvent                         // a fault begins: Nth is its place in the plan, Type its kind, Text, Involved
	HealEvent                          // it ends: as FaultEvent, with that as Cause
	InvokeEvent                        // a client begins an operation: Nth is its place in the history, Text
	ReturnEvent                        // it returns: as InvokeEvent
	AbandonEvent                       // the client gives up on it: as InvokeEvent
	CalmEvent                          // the calm phase begins
	FailEvent                          // an operation has failed, and will never take effect: as InvokeEvent
)

// An Event is one line of a trace.
type Event struct {
	ID    int // from 1
	Cause int // the ID of the event that led to this one, or 0
	Step  int // of the kernel; several events share one
	At    time.Duration
	Kind  EventKind

	Node, Peer  string // instances, such as "n2a"
	Involved    []string
	Type        string
	Nth         int
	Fate        Fate
	Takes       time.Duration
	Text, Note  string
	Observation Observation
	Contents    sim.Contents
	State       []sim.Field
	Annotations []sim.Annotation
	Midway      bool // the crash cut a handler short, so the node had moved on from the state that it last described
	Erased      bool // the node restarts with its disk erased
}

// A Fate is what the network did to one copy of a message.
type Fate uint8

// The fates. Several can apply at once; zero is ordinary delivery.
const (
	Dropped    Fate = 1 << iota // by a fault on this message, or by chance
	Cut                         // by a partition, or because nobody lives there
	Duplicated                  // this is the extra copy
	Delayed
	Altered // a Byzantine sender changed or invented it
)

// IdentityOf returns the address of an instance that an [Event] names, such as "n2a"; zero for any other text.
func IdentityOf(instance string) (id sim.ID) {
	if instance == "" || id.UnmarshalText([]byte(strings.TrimRight(instance, "ab"))) != nil {
		return 0
	}
	return id
}

// ReplyPrefix begins a line in the log of a client program that is a reply, and not of its own log.
const ReplyPrefix = "replies: "
