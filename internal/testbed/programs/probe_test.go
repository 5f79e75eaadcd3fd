package programs

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/engine/process"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targetfile"
)

const probe = "./testdata/probe"

// scratch is a folder that lasts for all tests.
var scratch string

func TestMain(m *testing.M) {
	var err error
	scratch, err = os.MkdirTemp("", "programs")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	defer process.Shutdown()
	m.Run()
}

func isEmulated() bool { return cmp.Or(os.Getenv("GOARCH"), runtime.GOARCH) != runtime.GOARCH }

var simulatedProbe = sync.OnceValues(func() (targetfile.Part, error) {
	program := targetfile.Program{Go: probe}
	file := targetfile.File{Name: "probe", Node: program, Client: program}
	parts, err := file.Build(context.Background(), ".", targetfile.Building{Elsewhere: true})
	if err != nil || !isEmulated() {
		return parts.Node, err
	}
	emulator, err := exec.LookPath("qemu-aarch64")
	if err != nil {
		return parts.Node, err
	}
	script := fmt.Sprintf("#!/bin/sh\nexec '%s' '%s' \"$@\"\n", emulator, parts.Node.Executable)
	parts.Node.Executable = filepath.Join(scratch, "emulated")
	return parts.Node, os.WriteFile(parts.Node.Executable, []byte(script), 0o755)
})

// A setup is a target file and a scenario, in short.
type setup struct {
	node, client []string // the probe's arguments; by default the client idles and has no operations
	files        map[string]string
	refuse       []string
	observe      []targetfile.Rule
	nodes        int // by default one
	stagger      time.Duration
	seed         int
	faults       string // in YAML, without the brackets
	more         string // other keys of the scenario
}

func args(words string) []string { return strings.Fields(words) }

func (s setup) prepare(t *testing.T) (*scenario.Target, *scenario.Scenario) {
	t.Helper()
	if err := targetfile.CheckPlatform(runtime.GOOS, runtime.GOARCH); err != nil {
		t.Skip(err)
	}
	part, err := simulatedProbe()
	require.NoError(t, err)
	text := fmt.Sprintf("target: probe\nseed: %d\nfaults: [%s]\n%s\n", max(s.seed, 1), s.faults, s.more)
	if s.client == nil {
		s.client = args("idle")
		text += "workload: {clients: 1, operations: []}\n"
	}
	target, err := targetfile.File{
		Name: "probe", Nodes: []int{max(s.nodes, 1)}, Stagger: s.stagger, Refuse: s.refuse, Observe: s.observe, Membership: true,
		Node: targetfile.Program{Go: probe, Args: s.node, Files: s.files}, Client: targetfile.Program{Go: probe, Args: s.client},
	}.Assemble(targetfile.Parts{Node: part, Client: part})
	require.NoError(t, err)
	_, parsed, err := scenario.Parse("test", []byte(text), target)
	require.NoError(t, err)
	return target, parsed
}

// An outcome is the result of a run, with what each machine logged and when it went down.
type outcome struct {
	*scenario.Result
	log     map[string][]string
	times   map[string][]time.Duration // of those lines, to a tenth of a second
	crashes map[string][]time.Duration
	losses  []string
}

func (s setup) run(t *testing.T) outcome {
	t.Helper()
	target, parsed := s.prepare(t)
	o := outcome{log: map[string][]string{}, times: map[string][]time.Duration{}, crashes: map[string][]time.Duration{}}
	var err error
	o.Result, err = inspect.Run(target, parsed, inspect.Hooks{Trace: func(e *trace.Event) {
		at := e.At.Round(100 * time.Millisecond)
		switch {
		case e.Kind == trace.LogEvent:
			o.log[e.Node], o.times[e.Node] = append(o.log[e.Node], e.Text), append(o.times[e.Node], at)
		case e.Kind == trace.ObservedEvent && e.Observation.Kind == trace.Crashes:
			o.crashes[e.Node], o.losses = append(o.crashes[e.Node], at), append(o.losses, e.Text)
		}
	}})
	require.NoError(t, err)
	return o
}

// ending returns why the run did not pass, or nothing.
func (o outcome) ending() string {
	if o.Violation != nil {
		return o.Violation.Message
	}
	return o.Reason
}

// pass is run for programs that go on to the end.
func (s setup) pass(t *testing.T) outcome {
	t.Helper()
	o := s.run(t)
	require.Empty(t, o.ending(), o.log)
	return o
}

// finish is run for a program that returns from main. It returns the log.
func (s setup) finish(t *testing.T) []string {
	t.Helper()
	o := s.run(t)
	require.Contains(t, o.ending(), "n1 exits with status 0", strings.Join(o.log["n1"][:min(len(o.log["n1"]), 40)], "\n"))
	return o.log["n1"]
}
