package linear

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/internal/base/text"
)

// miscountedLock words the violation of a lock by the count that shows it. Waiters
// overlap, so often no single pair of them is to blame. It returns "" if part is
// not a lock's history, or if the count at the end of core shows nothing.
func miscountedLock(m Model, history []Op, part, core []int) string {
	byReturn := slices.Clone(core)
	slices.SortFunc(byReturn, func(a, b int) int { return cmp.Compare(history[b].Return, history[a].Return) })
	last := &history[byReturn[0]]
	returned := 0 // operations of last's kind that had returned by its return
	opposite := 0 // those of the other kind that had been called by then
	for _, i := range part {
		op := &history[i]
		switch {
		case op.Kind != Acquire && op.Kind != Release:
			return ""
		case op.Kind == last.Kind && op.Return <= last.Return:
			returned++
		case op.Kind != last.Kind && op.Call <= last.Return:
			opposite++
		}
	}
	blamed := m.cited(history, byReturn[0])
	if len(core) > 1 {
		blamed += ", after " + m.cited(history, byReturn[1]) + ","
	}
	switch {
	case m.Initial != free:
		return ""
	case last.Kind == Acquire && returned > opposite+1:
		return fmt.Sprintf("%s took a lock that was held: by then %s had succeeded, with %s called",
			blamed, text.Count(returned, "acquire"), text.Count(opposite, "release"))
	case last.Kind == Release && returned > opposite:
		return fmt.Sprintf("%s freed a lock that was not held: by then %s had succeeded, with %s called",
			blamed, text.Count(returned, "release"), text.Count(opposite, "acquire"))
	default:
		return ""
	}
}
