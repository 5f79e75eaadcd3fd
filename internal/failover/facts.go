package failover

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/latency"
)

// Facts returns a setup whose defaults are filled in, as short phrases such as "5 nodes".
func Facts(s *latency.Setup) []string {
	facts := []string{text.Count(s.Nodes, "node"), fmt.Sprintf("%d down", s.Down), string(s.Fault), "delay " + s.Network.String()}
	if s.Sync.Max > 0 {
		facts = append(facts, "sync "+s.Sync.String())
	}
	if s.Loss > 0 {
		facts = append(facts, "loss "+s.Loss.String())
	}
	for _, name := range slices.Sorted(maps.Keys(s.Options)) {
		facts = append(facts, name+"="+s.Options[name])
	}
	return append(facts, "until "+string(s.Until))
}

// SharedFacts returns the [Facts] that hold for all of some series.
func SharedFacts(series ...*latency.Series) (shared []string) {
	for i, s := range series {
		facts := Facts(&s.Setup)
		if i == 0 {
			shared = facts
		}
		shared = slices.DeleteFunc(shared, func(fact string) bool { return !slices.Contains(facts, fact) })
	}
	return shared
}

// OwnOptions returns the options of a series that are neither in its name nor among the shared facts.
// They are those that only some of the study's targets have.
func OwnOptions(s *latency.Series, shared []string) (own []string) {
	if s.Source != nil {
		return nil // Its name stands for the preset's options.
	}
	swept := strings.Fields(strings.ToLower(s.Name))
	for _, name := range slices.Sorted(maps.Keys(s.Setup.Options)) {
		fact := name + "=" + s.Setup.Options[name]
		inName := slices.ContainsFunc(swept, func(label string) bool { return strings.HasPrefix(label, strings.ToLower(name)+"=") })
		if !inName && !slices.Contains(shared, fact) {
			own = append(own, fact)
		}
	}
	return own
}

// Particulars returns a line for each target that has [OwnOptions], as in "raft also has fsync=false".
func Particulars(series ...*latency.Series) (lines []string) {
	shared := SharedFacts(series...)
	for _, s := range series {
		own := OwnOptions(s, shared)
		line := s.Target.Name + " also has " + strings.Join(own, ", ")
		if own != nil && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}
