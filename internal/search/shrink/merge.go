package shrink

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
)

// A likeness is the fields in which faults on single messages may differ and still be merged.
type likeness struct{ anySender, anyReceiver, anyType bool }

// likenesses go from the widest merge to the narrowest.
var likenesses = []likeness{
	{anySender: true, anyReceiver: true},
	{anySender: true},
	{anyReceiver: true},
	{anySender: true, anyType: true},
	{anyReceiver: true, anyType: true},
	{anyType: true},
	{},
}

// common returns what a fault shares with all that are like it.
func (l likeness) common(f faults.Fault) faults.Fault {
	f.At, f.For, f.Nth, f.By = 0, 0, 0, 0
	if l.anySender {
		f.From = ""
	}
	if l.anyReceiver {
		f.To = ""
	}
	if l.anyType {
		f.Message = ""
	}
	return f
}

// A mergeGroup is faults on single messages that are alike.
type mergeGroup struct {
	common      faults.Fault
	members     []faults.Fault
	first, last time.Duration // when they hit their messages
}

// merged returns one fault on all such messages, for the time that the members span.
func (g *mergeGroup) merged() faults.Fault {
	f := g.common
	f.At = g.first
	f.For = g.last - g.first + time.Microsecond
	for _, member := range g.members {
		f.By = max(f.By, member.By)
	}
	return f
}

func (g *mergeGroup) removeFrom(s *scenario.Scenario) {
	s.Faults = slices.DeleteFunc(s.Faults, func(f faults.Fault) bool { return slices.Contains(g.members, f) })
}

func onOneMessage(f faults.Fault) bool { return f.Nth != 0 && !f.Cued() }

// mergeMessages replaces faults on single messages that are alike by none, or else by one.
// Where a protocol sends a message again and again, that one fault is the real cause.
func (k *shrinker) mergeMessages() {
	if !slices.ContainsFunc(k.best.Faults, onOneMessage) {
		return
	}
	for _, l := range likenesses {
		for _, g := range k.groupsBy(l) {
			if len(g.members) > 1 {
				k.merge(g)
			}
		}
	}
}

func (k *shrinker) merge(g *mergeGroup) {
	needless := k.tryUnder(1, g.removeFrom)
	if needless {
		return
	}
	k.tryUnder(min(k.seeds, mostSeedsToMerge), func(s *scenario.Scenario) {
		g.removeFrom(s)
		s.Faults = append(s.Faults, g.merged())
	})
}

func (k *shrinker) groupsBy(l likeness) (groups []*mergeGroup) {
	byCommon := map[faults.Fault]*mergeGroup{}
	for _, incident := range inspect.Incidents(k.traced()) {
		if incident.Tag < 0 || !onOneMessage(k.best.Faults[incident.Tag]) {
			continue
		}
		f := k.best.Faults[incident.Tag]
		common := l.common(f)
		g := byCommon[common]
		if g == nil {
			g = &mergeGroup{common: common, first: incident.At}
			byCommon[common] = g
			groups = append(groups, g)
		}
		g.members = append(g.members, f)
		g.last = incident.At
	}
	return groups
}
