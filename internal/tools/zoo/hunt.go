package zoo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/worker/child"
)

// A Hunt says how bugs are looked for: by the default campaign, from several independent first seeds.
type Hunt struct {
	Starts   int
	Seed     uint64        // the first start's first seed
	CPU      time.Duration // that each start may take, unless there is a budget of Runs
	Runs     uint64
	Strategy string
	NoShrink bool
}

// Starts lie this many seeds apart.
const spacing = 100_000_000

// A Catch is what came of hunting one bug.
type Catch struct {
	Name   string `json:"name"`
	Found  bool   `json:"found"` // from every start
	Finds  int    `json:"finds"`
	Starts int    `json:"starts"`
	Check  string `json:"check"`
	Others int    `json:"other_failures"` // that the starts met, and that are there without the bug
	// A start that misses counts with all the time that it was given.
	MedianCPU  float64 `json:"median_cpu_seconds"`
	WorstCPU   float64 `json:"worst_cpu_seconds"`
	MedianRuns float64 `json:"median_runs"`

	// The rest is about the first find, shrunk.
	Faults     int      `json:"shrunk_faults"`
	Operations int      `json:"shrunk_operations"`
	ShrinkCPU  float64  `json:"shrink_cpu_seconds"`
	Message    string   `json:"message"`
	Story      []string `json:"story"`
	Scenario   string   `json:"scenario"`
}

// report holds the fields of the program's JSON that a hunt reads.
type report struct {
	Error                         string
	Verdict, Check, Message, File string
	Runs, Faults, Operations      int
	CPU                           float64 `json:"cpu_seconds"`
	Story                         []string
	Failures                      []failure

	used time.Duration // by the program and its children
}

type failure struct {
	Check, File string
	Seeds       []uint64
}

// ask runs a command of the program, and again if it is killed from outside.
func ask(ctx context.Context, program string, args ...string) (*report, error) {
	return child.Persist(nil, func() (*report, error) { return askOnce(ctx, program, args) })
}

func askOnce(ctx context.Context, program string, args []string) (*report, error) {
	var stderr strings.Builder
	command := exec.CommandContext(ctx, program, append(args, "--json")...)
	command.Stderr = &stderr
	child.Tie(command)
	output, err := command.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if killed := child.KilledProgram(err, stderr.String()); killed != nil {
		return nil, killed
	}
	r := new(report)
	if json.Unmarshal(output, r) != nil || r.Error != "" {
		return nil, fmt.Errorf("%s: %s: %w", strings.Join(args, " "), strings.TrimSpace(stderr.String()), err)
	}
	r.used = command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	return r, nil
}

// Run hunts a bug. Each find, and what it shrinks to, must not fail on the sound program.
func (h *Hunt) Run(ctx context.Context, b *Builder, bug *Bug) (*Catch, error) {
	recipe, err := b.sound(ctx, bug)
	if err != nil {
		return nil, err
	}
	planted, err := b.Build(ctx, bug)
	if err != nil {
		return nil, err
	}
	catch := &Catch{Name: bug.Name, Starts: h.Starts}
	var times, runs []float64
	var firstFind string
	for start := range uint64(h.Starts) {
		s := search{Hunt: h, bug: bug, recipe: recipe, planted: planted, out: filepath.Join(b.scratch, bug.Name)}
		find, err := s.from(ctx, h.Seed+start*spacing)
		if err != nil {
			return nil, err
		}
		times, runs = append(times, s.cpu.Seconds()), append(runs, float64(s.runs))
		catch.Others += s.others
		if find == nil {
			continue
		}
		catch.Finds++
		if firstFind == "" {
			firstFind, catch.Check = find.File, find.Check
		}
	}
	catch.Found = catch.Finds == h.Starts
	catch.MedianCPU, catch.WorstCPU, catch.MedianRuns = Median(times), slices.Max(times), Median(runs)
	if firstFind == "" || h.NoShrink {
		return catch, nil
	}
	shrunk, err := catch.shrink(ctx, planted, firstFind)
	if err != nil {
		return nil, err
	}
	if err := control(ctx, recipe.sound, shrunk); err != nil {
		return nil, fmt.Errorf("shrinking %s left %w\n%s", bug.Name, err, catch.Scenario)
	}
	return catch, nil
}

var errNotPlanted = errors.New("a failure that is there without it")

// control replays a scenario on the program without the bug.
func control(ctx context.Context, sound, file string) error {
	r, err := ask(ctx, sound, "replay", file)
	if err != nil {
		return fmt.Errorf("a scenario that does not run: %w", err)
	}
	if r.Verdict == "fail" {
		return fmt.Errorf("%w: %s: %s", errNotPlanted, r.Check, r.Message)
	}
	return nil
}

// shrink fills in what a find shrinks to, and returns the path of that file.
func (c *Catch) shrink(ctx context.Context, planted, file string) (string, error) {
	r, err := ask(ctx, planted, "shrink", file)
	if err != nil {
		return "", err
	}
	scenario, err := os.ReadFile(r.File)
	c.Faults, c.Operations, c.ShrinkCPU = r.Faults, r.Operations, r.used.Seconds()
	c.Message, c.Story, c.Scenario = r.Message, r.Story, string(scenario)
	return r.File, err
}

// Median returns the middle of some numbers, which it sorts.
func Median(numbers []float64) float64 {
	slices.Sort(numbers)
	return (numbers[len(numbers)/2] + numbers[(len(numbers)-1)/2]) / 2
}
