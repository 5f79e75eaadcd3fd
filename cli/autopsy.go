package cli

import (
	"fmt"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/child"
)

// autopsy names the cause of a child's death.
func autopsy(d *child.Died) *explore.Death {
	v := checkers.Violation{Check: checkers.Exit, Message: fmt.Sprintf("a node ended the process (%s)", d.Status)}
	switch lines := strings.Split(strings.TrimSpace(d.Output), "\n"); {
	case d.Alarm != nil && d.Alarm.Hang:
		v.Check, v.Message = checkers.Hang, d.Alarm.Message
	case d.Alarm != nil:
		v.Check, v.Message = checkers.Memory, d.Alarm.Message
	case lines[len(lines)-1] != "":
		v.Message += fmt.Sprintf(" after printing: %.200s", lines[len(lines)-1])
	}
	return &explore.Death{Seed: d.Seed, Violation: v}
}
