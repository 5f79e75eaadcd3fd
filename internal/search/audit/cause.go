package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/search/suspect"
	"github.com/quorumsim/quorumsim/scenario"
)

// The likely causes of a difference, besides those that package suspect finds in the source.
const (
	mapOrder  suspect.Cause = "map order"
	leftState suspect.Cause = "state left from an earlier run"
)

var remedies = map[suspect.Cause]string{
	mapOrder:           "sort the keys",
	leftState:          "make all state in Setup or Start",
	suspect.WallClock:  "use Env.Now",
	suspect.Randomness: "use Env.Rand",
	suspect.Goroutine:  "run it with package bubble",
}

// A small map has few orders, while a clock or a random number differs in nearly every run.
const (
	// A line with no more versions than this looks like a key picked from a map.
	fewVersions = tracedRuns / 4
	// One with up to this many still looks like map order, if its step did the same things in another order.
	mostVersionsOfAnOrder = tracedRuns / 2
	// A number must take so many values before it is said to rise.
	fewestRisingValues = 3
)

// diagnose explains why two runs differed. It cannot see a node read a clock or range over a map, so it judges by
// how the first event that differs varies over many runs, and by the source of the code that ran.
func diagnose(t *scenario.Target, s *scenario.Scenario, first, second *scenario.Result) *checkers.Violation {
	var code suspect.Code
	d := findDivergence(t, s, &code)
	if d == nil { // Only an early run differed, as when it filled a cache.
		return violation(leftState, "", "the runs since agree with each other, but "+firstCallToDiffer(first, second))
	}
	cause, call := d.likelyCause(&code)
	one, other := aroundDifference(d.versions[0], d.other)
	v := violation(cause, call, fmt.Sprintf("they first differ at step %d, where in one %s, and in another %s", d.step, one, other))
	v.Steps = []int{d.step}
	return v
}

func violation(cause suspect.Cause, call, difference string) *checkers.Violation {
	advice := remedies[cause]
	if call != "" {
		advice = call + "; " + advice
	}
	message := fmt.Sprintf("runs of one scenario differ, likely because of %s (%s): %s", cause, advice, difference)
	return &checkers.Violation{Site: string(cause), Message: message}
}

// likelyCause also returns the call in the source that it blames, if any.
func (d *divergence) likelyCause(code *suspect.Code) (cause suspect.Cause, call string) {
	versions := distinct(d.versions)
	if d.reordered && versions <= mostVersionsOfAnOrder || d.versionsAreAnagrams() {
		return mapOrder, ""
	}
	rising := d.risingNumber()
	if rising != nil && hasEqualSteps(rising) { // a counter that no run resets
		return leftState, ""
	}

	calls, hasSource := code.Calls()
	for _, c := range calls {
		// Few versions suggest map order. Blame a call in spite of that only if it is in a file that is known to have run.
		likelierThanMap := versions > fewVersions || c.FileRan
		// Of the suspect calls, only the clock gives a number that keeps rising.
		fitsNumbers := rising == nil || c.Cause == suspect.WallClock
		if likelierThanMap && fitsNumbers {
			return c.Cause, c.Text
		}
	}
	switch {
	case versions <= fewVersions:
		return mapOrder, ""
	case rising != nil && hasSource: // The source does not read the clock.
		return leftState, ""
	case rising != nil:
		return suspect.WallClock, ""
	}
	return suspect.Randomness, ""
}

func distinct[T cmp.Ordered](values []T) int {
	return len(slices.Compact(slices.Sorted(slices.Values(values))))
}

// versionsAreAnagrams reports whether all versions of the line have the same characters, as when it holds a list made from a map.
func (d *divergence) versionsAreAnagrams() bool {
	sorted := func(s string) []byte { return slices.Sorted(slices.Values([]byte(s))) }
	characters := sorted(d.other)
	for _, version := range d.versions {
		if !slices.Equal(sorted(version), characters) {
			return false
		}
	}
	return true
}

var digits = regexp.MustCompile(`\d+`)

// risingNumber returns the values, run by run, of the first number in the line that grows from run to run; or nil.
func (d *divergence) risingNumber() []uint64 {
	var numbers [][]uint64 // by place in the line, then by run
	for _, version := range d.versions {
		for place, text := range digits.FindAllString(version, -1) {
			if place == len(numbers) {
				numbers = append(numbers, nil)
			}
			value, _ := strconv.ParseUint(text, 10, 64) // One that is too long counts as the highest.
			numbers[place] = append(numbers[place], value)
		}
	}
	for _, values := range numbers {
		inEveryRun := len(values) == len(d.versions)
		if inEveryRun && slices.IsSorted(values) && distinct(values) >= fewestRisingValues {
			return values
		}
	}
	return nil
}

func hasEqualSteps(values []uint64) bool {
	for i := 2; i < len(values); i++ {
		if values[i]-values[i-1] != values[1]-values[0] {
			return false
		}
	}
	return true
}
