package explore

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/scenario"
)

var alwaysReported = []string{
	scenario.ReachedOperation, scenario.ReachedUnderFaults, scenario.ReachedLeaderChange, scenario.ReachedLivenessCheck,
}

// Names returns all that the runs reached, and what they could have but did not: first what any run can reach,
// then the target's marks as it declares them, then the rest by name.
func (t *Tally) Names(target *scenario.Target) []string {
	_, marks := target.Names()
	names := slices.Concat(alwaysReported, marks)
	for _, name := range slices.Sorted(maps.Keys(t.Reached)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Coverage returns a few lines that say in what share of the runs each thing was reached.
func (t *Tally) Coverage(target *scenario.Target) string {
	const width = 100
	_, marks := target.Names()
	headings := []string{"reached", "marks", "faults", "lies"}
	groups := make([][]string, len(headings))
	for _, name := range t.Names(target) {
		group, short := 0, name
		if slices.Contains(marks, name) {
			group = 1
		} else if kind, ok := strings.CutPrefix(name, "fault "); ok {
			group, short = 2, kind
		} else if lie, ok := strings.CutPrefix(name, "lie "); ok {
			group, short = 3, lie
		}
		groups[group] = append(groups[group], text.Printable(short)+" "+percentage(t.Share(name)))
	}
	var b strings.Builder
	for i, items := range groups {
		line := fmt.Sprintf("%-8s", headings[i]+":")
		for j, item := range items {
			if j > 0 && len(line)+len(item) > width {
				b.WriteString(line + "\n")
				line = strings.Repeat(" ", 8)
			}
			line += " " + item + ","
		}
		if items != nil {
			b.WriteString(strings.TrimSuffix(line, ",") + "\n")
		}
	}
	return b.String()
}

// percentage never rounds a share to none or to all.
func percentage(share float64) string {
	switch {
	case share > 0 && share < 0.001:
		return "<0.1%"
	case share > 0 && share < 0.0995:
		return fmt.Sprintf("%.1f%%", 100*share)
	case share > 0.99 && share < 1:
		return ">99%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}
