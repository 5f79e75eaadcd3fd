package programs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var realProbe = sync.OnceValues(func() (string, error) {
	path := filepath.Join(scratch, "real")
	build := exec.Command("go", "build", "-ldflags=-w", "-buildvcs=false", "-o", path, probe)
	build.Env, build.Stderr = append(os.Environ(), "GOARCH="+runtime.GOARCH), os.Stderr
	return path, build.Run()
})

func onLinux(t *testing.T, arguments []string) []string {
	path, err := realProbe()
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), path, arguments...)
	command.Dir, command.Env = t.TempDir(), []string{"GODEBUG=netdns=go"}
	printed, err := command.CombinedOutput()
	require.NoError(t, err, string(printed))
	return strings.Split(strings.TrimSuffix(string(printed), "\n"), "\n")
}

// compare tries some seeds, which cut reads and order folders differently.
func compare(t *testing.T, program string, seeds int) {
	t.Run(program, func(t *testing.T) {
		var want []string
		for seed := 1; seed <= seeds; seed++ {
			got := setup{node: args(program), seed: seed, more: "calm: 1m"}.finish(t)
			if want == nil {
				want = onLinux(t, args(program))
			}
			if !assert.Empty(t, differences(want, got), "seed %d", seed) {
				return
			}
		}
	})
}

func differences(want, got []string) (found string) {
	const most = 12
	for i := 0; i < min(len(want), len(got)) && strings.Count(found, "\n") < 2*most; i++ {
		if want[i] != got[i] {
			found += fmt.Sprintf("Linux: %s\nours:  %s\n", want[i], got[i])
		}
	}
	if len(want) != len(got) {
		found += fmt.Sprintf("Linux has %d lines, and ours %d", len(want), len(got))
	}
	return found
}

func TestFilesAreAsOnLinux(t *testing.T) {
	for _, program := range args(`open offsets sizes stat unlinked descriptors rename link names root large-folder flock range-locks pipes
		mmap-read mmap-shared mmap-private mmap-anonymous`) {
		compare(t, program, 1)
	}
}

func TestRandomOperationsOnFilesAreAsOnLinux(t *testing.T) {
	for seed := range 5 {
		compare(t, fmt.Sprint("random ", seed), 1)
	}
}

func TestSocketsAreAsOnLinux(t *testing.T) {
	for _, program := range args("listen deadlines closing full-buffer megabytes udp unix interfaces tls http2") {
		compare(t, program, 3)
	}
}

func TestTheProcessIsAsOnLinux(t *testing.T) {
	compare(t, "signals", 3)
	compare(t, "identity", 1)
}
