package feature

import "slices"

// Shrinks is the most scenarios that are shrunk of those that fail one check at one site.
const Shrinks = 8

// mostLacking is how many known failures a scenario can be asked to differ from, by lacking a feature of each.
const mostLacking = 2

// A Sampler picks, from failing scenarios in the order of their seeds, those that may be worth shrinking:
// the first [Shrinks], and for any one or two features the first scenario that lacks them. So a rare failure is
// kept even if it comes after thousands of a frequent one, and the sample is bounded by the number of features.
//
// Each scenario is picked for being the first of some sort. Sampling the samples of separate ranges of seeds
// therefore gives the sample of all the seeds, however they were divided. The zero value is ready for use.
type Sampler struct {
	offered int
	// wanted are the sets of features of which every scenario so far has had at least one.
	wanted [][]string
}

// Picks reports whether the next scenario, which has these features, belongs to the sample.
func (s *Sampler) Picks(features []string) bool {
	if s.offered == 0 {
		s.wanted = [][]string{nil} // Any scenario lacks the empty set.
	}
	s.offered++
	picked := s.offered <= Shrinks
	var larger [][]string
	s.wanted = slices.DeleteFunc(s.wanted, func(set []string) bool {
		if slices.ContainsFunc(set, func(feature string) bool { return slices.Contains(features, feature) }) {
			return false
		}
		// This one is the first to lack the set. None has yet lacked the set together with a feature of this one.
		picked = true
		if len(set) < mostLacking {
			for _, feature := range features {
				larger = append(larger, append(slices.Clip(set), feature))
			}
		}
		return true
	})
	s.wanted = append(s.wanted, larger...)
	return picked
}
