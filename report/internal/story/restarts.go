package story

// This file tells what a node has lost by going down: "n3 restarts [term 1 → 0; vote n1 → nobody]".

import (
	"strings"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
)

// losesWritesByItself reports whether a crash loses unsynced writes and is no fault's doing, whose line would say so.
func (f *focus) losesWritesByItself(crash *event) bool {
	lostWrites := crash.Observation.Args[0]
	cause := f.Cause(crash)
	byFault := cause != nil && cause.Kind == trace.FaultEvent
	return lostWrites > 0 && !byFault
}

func (f *focus) weighRestart(restart *event) weight {
	if restart.Erased || f.hasNode(restart.Node) || f.hasFewFaults() {
		return notableRestart
	}
	return background
}

// changesOverRestart lists the fields that differ from what they were at the crash, apart from volatile ones.
func (f *focus) changesOverRestart(restart *event) string {
	crash := f.Before(restart).LatestCrash(restart.Node)
	if crash == nil {
		return ""
	}
	before := f.StateBefore(crash)
	var changes []string
	for _, now := range f.StateAfter(restart) {
		was, known := before.Field(now.Name)
		switch {
		case !known || now.Volatile || was.Value == now.Value:
		case crash.Midway: // The handler that was cut short may have changed the old value, so only the new one is certain.
			changes = append(changes, now.Name+" "+shorten(now))
		default:
			changes = append(changes, now.Name+" "+shorten(was)+" → "+shorten(now))
		}
	}
	return wording.Enclosed(" [", strings.Join(changes, "; "), "]")
}
