package feature_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quorumsim/quorumsim/internal/search/feature"
)

var names = []string{"crash", "jump", "wipe", "lie", "fsync=false"}

// Most scenarios have most features, so that one which lacks some comes late.
var featureSets = rapid.SliceOfN(rapid.Custom(func(t *rapid.T) []string {
	return slices.DeleteFunc(slices.Clone(names), func(string) bool { return rapid.IntRange(0, 5).Draw(t, "lacks") == 5 })
}), 20, 100)

// sample returns those of some places that a sampler picks.
func sample(sets [][]string, places []int) (picked []int) {
	var sampler feature.Sampler
	for _, place := range places {
		if sampler.Picks(sets[place]) {
			picked = append(picked, place)
		}
	}
	return picked
}

func between(from, to int) (places []int) {
	for place := from; place < to; place++ {
		places = append(places, place)
	}
	return places
}

func TestTheSampleIsTheFirstFewAndTheFirstToLackAnyTwoFeatures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sets := featureSets.Draw(t, "sets")
		want := between(0, feature.Shrinks)
		for _, a := range names {
			for _, b := range names {
				first := slices.IndexFunc(sets, func(set []string) bool { return !slices.Contains(set, a) && !slices.Contains(set, b) })
				if first >= 0 && !slices.Contains(want, first) {
					want = append(want, first)
				}
			}
		}
		require.ElementsMatch(t, want, sample(sets, between(0, len(sets))))
	})
}

func TestTheSampleOfSamplesIsThatOfAll(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		sets := featureSets.Draw(t, "sets")
		cut := rapid.IntRange(0, len(sets)).Draw(t, "cut")
		parts := slices.Concat(sample(sets, between(0, cut)), sample(sets, between(cut, len(sets))))
		require.Equal(t, sample(sets, between(0, len(sets))), sample(sets, parts))
	})
}
