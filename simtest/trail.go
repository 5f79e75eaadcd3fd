package simtest

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/search/distill"
	"github.com/quorumsim/quorumsim/internal/worker/seedfile"
	"github.com/quorumsim/quorumsim/internal/worker/watchdog"
	"github.com/quorumsim/quorumsim/scenario"
)

// A trail is a file in the package's folder that says what a test is running. It is removed afterwards,
// so it stays only if the process dies.
type trail struct {
	test, path string
	file       *seedfile.File // nil where it cannot be written
	seed       atomic.Uint64
}

// The kinds of trail.
const (
	seedTrail     = ".seed"
	scenarioTrail = ".yaml"
)

var trails struct {
	sync.Mutex
	open []*trail
}

var startWatchdog = sync.OnceValue(func() error {
	limits, err := watchdog.FromEnvironment()
	if err == nil {
		go func() { abort(watchdog.Wait(limits, watchdog.Shared)) }()
	}
	return err
})

func stem(test string) string { return fmt.Sprintf("%.150s", distill.FileStem(test)) }

func openTrail(t TB, kind string) *trail {
	t.Helper()
	if err := startWatchdog(); err != nil {
		t.Fatalf("%v", err)
	}
	tr := &trail{test: t.Name()}
	// In a container every process may have the same number, and what an earlier one left must stay.
	err := fs.ErrExist
	for number := os.Getpid(); errors.Is(err, fs.ErrExist); number++ {
		tr.path = fmt.Sprintf("%s.%d%s", stem(t.Name()), number, kind)
		tr.file, err = seedfile.Create(tr.path)
	}
	if err != nil {
		t.Logf("if a node ends the process, its run will not be left behind: %v", err)
	}
	trails.Lock()
	defer trails.Unlock()
	trails.open = append(trails.open, tr)
	return tr
}

func (tr *trail) holdSeed(seed uint64) {
	tr.seed.Store(seed)
	if tr.file != nil {
		tr.file.Write(seed)
	}
}

func (tr *trail) holdScenario(target *scenario.Target, s *scenario.Scenario) {
	if tr.file != nil {
		tr.file.Replace(scenario.Marshal(target, s))
	}
}

// close is not to be deferred: a panic on its way to ending the process must leave the file.
func (tr *trail) close() {
	trails.Lock()
	defer trails.Unlock()
	trails.open = slices.DeleteFunc(trails.open, func(other *trail) bool { return other == tr })
	if tr.file != nil {
		tr.file.Remove()
	}
}

// whereabouts says which run the trail holds.
func (tr *trail) whereabouts() string {
	if filepath.Ext(tr.path) == scenarioTrail {
		return fmt.Sprintf("%s was running the scenario in %s", text.Printable(tr.test), tr.path)
	}
	seed := tr.seed.Load()
	return fmt.Sprintf("%s was running seed %d\nrerun: %s", text.Printable(tr.test), seed, command(tr.test, fmt.Sprint("-sim.seed=", seed)))
}

// abort ends the process, for a goroutine cannot be stopped from outside.
func abort(alarm watchdog.Alarm) {
	headline := "UNKNOWN"
	switch alarm.Cause {
	case watchdog.Hang:
		headline = "FAIL " + checkers.Hang
	case watchdog.Runaway:
		headline = "FAIL " + checkers.Memory
	}
	fmt.Printf("%s: %s\n%s", headline, alarm.Message, alarm.Stack)
	trails.Lock()
	for _, tr := range trails.open {
		fmt.Println(tr.whereabouts())
	}
	os.Exit(1)
}

// takeLeftSeeds returns the seeds that a test was running when earlier processes ended, and removes their files.
func takeLeftSeeds(test string) (seeds []uint64) {
	paths, _ := filepath.Glob(stem(test) + ".*" + seedTrail) // A stem has no special characters.
	for _, path := range paths {
		pid := strings.TrimSuffix(strings.TrimPrefix(path, stem(test)+"."), seedTrail)
		if seed, ok := seedfile.Read(path); ok && strings.Trim(pid, "0123456789") == "" {
			seeds = append(seeds, seed)
			_ = os.Remove(path) // If it stays, its seed is only run once more.
		}
	}
	return seeds
}
