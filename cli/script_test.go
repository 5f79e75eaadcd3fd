package cli_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/cli"
	"github.com/quorumsim/quorumsim/internal/testbed/unruly"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"unruly": func() { cli.Main(unruly.Targets...) },
		"simrun": func() { cli.Main(raft.Target, pbft.Target) },
	})
}

func TestScripts(t *testing.T) {
	// A script has no home, where the go command would look for its caches.
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	require.NoError(t, err)
	build, modules, _ := strings.Cut(strings.TrimSpace(string(caches)), "\n")
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("GOCACHE", build)
			env.Setenv("GOMODCACHE", modules)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "kills": kills, "keep": keep},
	})
}

// status runs a command and demands an exit status: status 2 simrun fuzz nothing.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// kills orders one signal for each number, for the next runs of the target "killed".
func kills(ts *testscript.TestScript, _ bool, signals []string) {
	for i, signal := range signals {
		ts.Check(os.WriteFile(ts.MkAbs(fmt.Sprintf("%s.%d.kill", signal, i)), nil, 0o600))
	}
}

// keep writes some fields of the last command's JSON to a file: keep counts.json runs events.
func keep(ts *testscript.TestScript, _ bool, args []string) {
	var fields map[string]json.RawMessage
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &fields))
	var kept []byte
	for _, name := range args[1:] {
		if fields[name] == nil {
			ts.Fatalf("there is no field %s", name)
		}
		kept = fmt.Appendf(kept, "%s %s\n", name, fields[name])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), kept, 0o600))
}
