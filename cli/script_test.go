package cli_test

import (
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/quorumsim/quorumsim/cli"
	"github.com/quorumsim/quorumsim/internal/testbed/suite"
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
	suite.Scripts(t, "testdata/script", suite.Commands{"kills": kills, "keep": keep})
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
