package linear_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

func TestALocksViolationIsToldByItsCount(t *testing.T) {
	const acquire, release = linear.Acquire, linear.Release
	for want, kinds := range map[string][]linear.Kind{
		"acquire (#3), after acquire (#2), took a lock that was held: by then 3 acquires had succeeded, with 1 release called": {
			acquire, release, acquire, acquire, release,
		},
		"release (#2), after release (#1), freed a lock that was not held: by then 2 releases had succeeded, with 1 acquire called": {
			acquire, release, release,
		},
		"release (#0) freed a lock that was not held: by then 1 release had succeeded, with 0 acquires called": {release, acquire},
	} {
		var history []linear.Op
		for i, kind := range kinds {
			history = append(history, linear.Op{Client: i, Kind: kind, Call: int64(2 * i), Return: int64(2*i + 1)})
		}
		result := linear.Check(linear.Model{Cite: func(op int) string { return fmt.Sprintf("#%d", op) }}, history, 0)
		require.Equal(t, want, result.Reason)
	}
}
