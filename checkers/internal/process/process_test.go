package process_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers/internal/process"
)

func TestProcessesNeverOverlap(t *testing.T) {
	require.Equal(t, []int{0, 1, 2, 2, 3}, process.Numbers([]process.Span{
		{Client: 0, Call: 1, Return: math.MaxInt64},
		{Client: 1, Call: 2, Return: 3},
		{Client: 0, Call: 4, Return: 5},
		{Client: 0, Call: 6, Return: 8},
		{Client: 0, Call: 7, Return: 9},
	}))
}
