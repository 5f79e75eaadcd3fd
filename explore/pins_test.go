package explore_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func TestListsThatChooseTheSameKindsAreSpeltAlike(t *testing.T) {
	for want, lists := range map[string][]string{
		"crash,drop":          {"drop,crash", "Crash, drop", "drop,crash,drop", "none,crash,drop", "crash,drop,-pause"},
		"none":                {"None", "crash,-crash", "-crash,crash"},
		"default":             {"Default", "default,-wipe", "default,none"},
		"default,crash":       {"crash,default"},
		"default,-crash":      {"-crash", "-Crash,default", "default,crash,-crash"},
		"default,wipe,-crash": {"-crash,wipe,default"},
	} {
		for _, list := range append(lists, want) {
			g := generator(t, raft.Target, explore.Pins{Faults: strings.Split(list, ",")})
			assert.Equal(t, want, strings.Join(g.Pins.Faults, ","), list)
		}
	}
	assert.Nil(t, generator(t, raft.Target, explore.Pins{}).Pins.Faults)
}
