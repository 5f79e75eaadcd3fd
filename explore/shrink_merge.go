package explore

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
)

// likenesses are the ways in which faults on single messages can be alike. Each blanks what may differ.
var likenesses = []func(*faults.Fault){
	func(f *faults.Fault) { f.From, f.To = "", "" },
	func(f *faults.Fault) { f.From = "" },
	func(f *faults.Fault) { f.To = "" },
	func(f *faults.Fault) { f.From, f.Message = "", "" },
	func(f *faults.Fault) { f.To, f.Message = "", "" },
	func(f *faults.Fault) { f.Message = "" },
	func(*faults.Fault) {},
}

func onOneMessage(f faults.Fault) bool { return f.Nth != 0 && !f.Cued() }

// mergeMessages replaces faults on single messages that are alike by none, or by one fault on all such messages
// for the time that they span. Where a protocol sends a message again and again, that one fault is the real cause.
func (k *shrinker) mergeMessages() {
	if !slices.ContainsFunc(k.best.Faults, onOneMessage) {
		return
	}
	for _, blank := range likenesses {
		type group struct {
			rule    faults.Fault
			members []faults.Fault
			from    time.Duration
			to      time.Duration
			by      time.Duration
		}
		var groups []*group
		for _, incident := range inspect.Incidents(k.traced()) {
			if incident.Tag < 0 || !onOneMessage(k.best.Faults[incident.Tag]) {
				continue
			}
			f := k.best.Faults[incident.Tag]
			rule := f
			rule.At, rule.For, rule.Nth, rule.By = 0, 0, 0, 0
			blank(&rule)
			i := slices.IndexFunc(groups, func(g *group) bool { return g.rule == rule })
			if i < 0 {
				i, groups = len(groups), append(groups, &group{rule: rule, from: incident.At})
			}
			g := groups[i]
			g.members, g.to, g.by = append(g.members, f), incident.At, max(g.by, f.By)
		}
		for _, g := range groups {
			if len(g.members) < 2 {
				continue
			}
			g.rule.At, g.rule.For, g.rule.By = g.from, g.to-g.from+time.Microsecond, g.by
			member := func(f faults.Fault) bool { return slices.Contains(g.members, f) }
			if !k.tryUnder(1, func(s *scenario.Scenario) { s.Faults = slices.DeleteFunc(s.Faults, member) }) {
				k.tryUnder(min(k.tries, 4), func(s *scenario.Scenario) { s.Faults = append(slices.DeleteFunc(s.Faults, member), g.rule) })
			}
		}
	}
}
