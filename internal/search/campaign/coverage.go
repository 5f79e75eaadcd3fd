package campaign

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/scenario"
)

// Coverage is what the runs of a campaign reached.
type Coverage struct {
	Target  *scenario.Target
	Runs    int64
	Reached map[string]int64 // runs, by what they reached
}

var alwaysReported = []string{
	scenario.ReachedOperation, scenario.ReachedUnderFaults, scenario.ReachedLeaderChange, scenario.ReachedLivenessCheck,
}

// names returns all that the runs reached, and what they could have but did not: first what any run can reach,
// then the target's marks as it declares them, then the rest by name.
func (c Coverage) names() []string {
	_, marks := c.Target.Names()
	names := slices.Concat(alwaysReported, marks)
	for _, name := range slices.Sorted(maps.Keys(c.Reached)) {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Shares returns the share of the runs, from 0 to 1, that reached each of those things.
func (c Coverage) Shares() map[string]float64 {
	shares := map[string]float64{}
	for _, name := range c.names() {
		shares[name] = float64(c.Reached[name]) / float64(max(c.Runs, 1))
	}
	return shares
}

// String returns the shares as a few lines, each under its heading.
func (c Coverage) String() string {
	_, marks := c.Target.Names()
	shares := c.Shares()
	items := map[string][]string{}
	for _, name := range c.names() {
		heading, short := headingOf(name, marks)
		items[heading] = append(items[heading], text.Printable(short)+" "+percentage(shares[name]))
	}
	var lines strings.Builder
	for _, heading := range []string{"reached", "marks", "faults", "lies"} {
		if items[heading] != nil {
			lines.WriteString(wrap(heading, items[heading]))
		}
	}
	return lines.String()
}

// headingOf returns the heading that a name goes under, and the name without what the heading says.
func headingOf(name string, marks []string) (heading, short string) {
	if slices.Contains(marks, name) {
		return "marks", name
	}
	if kind, ok := strings.CutPrefix(name, "fault "); ok {
		return "faults", kind
	}
	if lie, ok := strings.CutPrefix(name, "lie "); ok {
		return "lies", lie
	}
	return "reached", name
}

// wrap lists items after a heading, on as many lines as they need.
func wrap(heading string, items []string) string {
	const width, indent = 100, 8
	var full string
	line := fmt.Sprintf("%-*s", indent, heading+":")
	for i, item := range items {
		if i > 0 && len(line)+len(item) > width {
			full += line + "\n"
			line = strings.Repeat(" ", indent)
		}
		line += " " + item + ","
	}
	return full + strings.TrimSuffix(line, ",") + "\n"
}

// percentage has one decimal below 10%, and never rounds a share to none or to all.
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
