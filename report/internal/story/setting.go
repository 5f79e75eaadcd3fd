package story

// This file writes the lines that open a story, which hold for the whole run.

import (
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/sim"
)

// slowNetworkShare makes a network worth a mention if a message can take more than an eighth of the time-out.
const slowNetworkShare = 8

func (f *focus) settingLines() []Line {
	lines := []Line{{Text: fit(f.setting(), maxWidth)}}
	if breaches := f.unsafeBreaches(); breaches != nil {
		warning := "outside the fault model: " + strings.Join(breaches, ". Also ")
		lines = append(lines, Line{Text: fit(warning, maxWidth)})
	}
	return lines
}

// setting describes the cluster, its network and disks, and the options that differ from their defaults.
func (f *focus) setting() string {
	s := f.Scenario
	cluster := text.Count(s.Nodes, "node")
	if s.Spares > 0 {
		cluster += " and " + text.Count(s.Spares, "spare")
	}
	parts := []string{cluster}
	if faulty := s.Byzantine.Named(); faulty != 0 {
		parts = append(parts, "Byzantine: "+faulty.String())
	}
	if s.Network.Loss > 0 {
		lost := s.Network.Loss.String() + " of messages are lost"
		if f.Result.Calm <= f.Result.Simulated {
			lost += " until " + f.clock(f.Result.Calm)
		}
		parts = append(parts, lost)
	}
	if slowest := s.Network.MaxLatency(); slowest > f.Result.Timeout/slowNetworkShare {
		parts = append(parts, "messages take up to "+sim.FormatDuration(slowest))
	}
	if slowest := s.Disk.Sync.Max; slowest > 0 {
		parts = append(parts, "a sync takes up to "+sim.FormatDuration(slowest))
	}
	if options := f.changedOptions(); options != nil {
		parts = append(parts, strings.Join(options, ", "))
	}
	return strings.Join(parts, "; ")
}

func (f *focus) changedOptions() (options []string) {
	for _, o := range f.Target.Options {
		if value, set := f.Scenario.Options[o.Name]; set && value != o.Default {
			options = append(options, o.Name+"="+value)
		}
	}
	return options
}

// unsafeBreaches says where the scenario asks so much of the target that correct code could fail it too.
func (f *focus) unsafeBreaches() (breaches []string) {
	model, _ := f.Target.Model(f.Scenario) // The scenario has run, so it is valid.
	for _, b := range model.Breaches() {
		if b.Unsafe {
			breaches = append(breaches, b.Text)
		}
	}
	return breaches
}
