package story

// This file tells elections: "n1 becomes leader of term 3 [log …], backed by n2 and n3".
//
// The simulator has no notion of a vote. A target reports one as a mark, under a name of its own, so that name is inferred:
// a vote is the mark that a node makes as it sends the message on which another becomes leader.

import (
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
	"github.com/quorumsim/quorumsim/sim"
)

// votes are the marks by which nodes help others to lead.
type votes struct {
	wording *wording.Wording
	names   map[string]bool     // of such marks
	cast    map[uint64][]*event // so far, by epoch
}

// note keeps a mark if it is a vote.
func (v *votes) note(mark *event) {
	if v.names[mark.Type] {
		epoch, _ := v.wording.Argument(&mark.Event, wording.Epoch)
		v.cast[epoch] = append(v.cast[epoch], mark)
	}
}

// findVotes infers the names of votes from all the elections of the run.
func (f *focus) findVotes() *votes {
	v := &votes{wording: f.Wording, names: map[string]bool{}, cast: map[uint64][]*event{}}
	for leads := range f.tellable.All {
		if !leads.Observes(trace.Leads) {
			continue
		}
		deciding := f.TriggerSent(leads)
		if deciding == nil {
			continue
		}
		mark := f.shortlyBefore(deciding).Latest(func(e *event) bool {
			sameHandler := e.Node == deciding.Node && e.Cause == deciding.Cause
			return sameHandler && f.couldBack(e, leads)
		})
		if mark != nil {
			v.names[mark.Type] = true
		}
	}
	return v
}

// couldBack reports whether an event is a mark that names the epoch of an election, and no node but its winner.
func (f *focus) couldBack(mark, leads *event) bool {
	if !mark.Observes(trace.Marks) {
		return false
	}
	epoch, namesEpoch := f.Wording.Argument(&mark.Event, wording.Epoch)
	if !namesEpoch || epoch != epochOf(leads) {
		return false
	}
	candidate, namesNode := f.Wording.Argument(&mark.Event, wording.Node)
	if !namesNode {
		return true
	}
	// Twins share the name in the mark. It is about the one that asked.
	leader := trace.IdentityOf(leads.Node)
	request := f.TriggerReceived(mark)
	otherTwinAsked := request != nil && request.Peer != leads.Node && trace.IdentityOf(request.Peer) == leader
	return sim.ID(candidate) == leader && !otherTwinAsked
}

func (f *focus) weighElection(leads *event) weight {
	if f.epochs[epochOf(leads)] {
		return electionInFocus
	}
	return otherElection
}

// addElectionRemarks adds the leader's log and who backed it or, if nobody did, the message that made it lead.
// A culprit gets only the message, since the votes for it have lines of their own.
func (p *observationPass) addElectionRemarks(one *fact) {
	leads := one.event
	one.covers = append(one.covers, leads.ID)
	if one.breaksPromise() {
		return
	}
	backers := p.backers(leads)
	if backers == nil {
		p.addTrigger(one, leads)
	}
	one.words += p.logAfter(leads) + wording.Prefixed(", backed by ", wording.List(backers))
}

// backers names the other nodes that voted for a leader. In an epoch in focus, one whose log differs from
// the leader's has that quoted, since it may have been wrong to vote so.
func (p *observationPass) backers(leads *event) (backers []string) {
	named := []string{leads.Node}
	for _, vote := range p.votes.cast[epochOf(leads)] {
		if !p.couldBack(vote, leads) || slices.Contains(named, vote.Node) {
			continue
		}
		named = append(named, vote.Node)
		backer := vote.Node
		if p.epochs[epochOf(leads)] && p.StateBefore(vote).Log().Value != p.StateBefore(leads).Log().Value {
			backer += p.logAfter(vote)
		}
		backers = append(backers, backer)
	}
	return backers
}
