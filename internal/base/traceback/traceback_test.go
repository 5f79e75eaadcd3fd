package traceback_test

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/base/traceback"
)

func TestParseReadsWhatTheRuntimePrints(t *testing.T) {
	goroutines := traceback.Parse("a log line (with brackets)\n\tand an indented one\n" + string(debug.Stack()))
	require.Len(t, goroutines, 1)
	assert.Equal(t, "running", goroutines[0].State)
	assert.Regexp(t, `^  traceback_test.TestParseReadsWhatTheRuntimePrints at \S+_test.go:\d+\n$`, traceback.Format(goroutines[0].Tested()))
}

func TestIsTested(t *testing.T) {
	for function, want := range map[string]bool{
		"main.main":                     true,
		"go.etcd.io/raft/v3.stepLeader": true,
		"math/rand/v2.N[...]":           false,
		"panic":                         false,

		traceback.Module + "/targets/raft.(*node).Receive": true,
		traceback.Module + "/sim.(*Env).Send":              false,
		traceback.Module + "/internal/base/dump.Append":    false,
		traceback.Module + "/report/page.Write":            false,
	} {
		assert.Equal(t, want, traceback.IsTested(function), function)
	}
}
