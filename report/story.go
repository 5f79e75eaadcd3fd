package report

// This file prints the story of a failing run. Package internal/story decides what it tells.

import (
	"fmt"

	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/report/internal/story"
	"github.com/quorumsim/quorumsim/scenario"
)

// Story runs a scenario again and tells how it came to fail, in at most 22 indented lines.
// They belong between the violation's message and the command to replay it. A run that does not fail has none.
func Story(t *scenario.Target, s *scenario.Scenario) ([]string, error) {
	r, err := recording.Record(t, s)
	if err != nil {
		return nil, err
	}
	lines := story.Tell(r)
	timeWidth := 0
	for _, line := range lines {
		timeWidth = max(timeWidth, len(line.Time))
	}
	var printed []string
	for _, line := range lines {
		if line.Events == nil { // It is about the whole run, so it has no column for a time.
			printed = append(printed, "  "+line.Text)
		} else {
			printed = append(printed, fmt.Sprintf("  %*s  %s", timeWidth, line.Time, line.Text))
		}
	}
	return printed, nil
}
