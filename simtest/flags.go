package simtest

import (
	"flag"
	"os"
	"regexp"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/sim/bubble"
)

// flags are what the command line of go test says.
var flags struct {
	budget, seeds, replay string
	trace                 bool
	breakAt               int
}

func init() {
	if !testing.Testing() {
		return
	}
	flag.StringVar(&flags.budget, "sim.for", "", "fuzz for this much `time`, from a random seed")
	flag.StringVar(&flags.seeds, "sim.seeds", "", "fuzz the seeds `A..B`")
	flag.Func("sim.seed", "run just the seed `N`", func(seed string) error { return flag.Set("sim.seeds", seed) })
	flag.StringVar(&flags.replay, "sim.replay", "", "run just the scenario in this `file`, relative to the package")
	flag.BoolVar(&flags.trace, "sim.trace", false, "print every event of one seed or scenario")
	flag.IntVar(&flags.breakAt, "sim.break", 0, "call sim.Breakpoint just before step `N` of one seed or scenario")
}

// askedFor returns the budget that the command line or the environment sets. The environment is read during the test,
// when go test takes note of it, so that a cached pass does not stand in for a longer campaign.
func askedFor() (budget, seeds string) {
	if flags.budget != "" || flags.seeds != "" {
		return flags.budget, flags.seeds
	}
	return os.Getenv("QUORUMSIM_FOR"), os.Getenv("QUORUMSIM_SEEDS")
}

// command returns the go command that builds this binary again and runs one test with a flag.
// It works from any folder of the module.
func command(test, simFlag string) string {
	words := []string{"go", "test"}
	if bubble.Check() == nil {
		words = []string{"simrun", "go", "test"}
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, s := range info.Settings {
			if s.Key == "-race" || s.Key == "-tags" {
				words = append(words, strings.TrimSuffix(s.Key+"="+s.Value, "=true"))
			}
		}
		if pkg := strings.TrimSuffix(info.Path, ".test"); pkg != "" && pkg != "command-line-arguments" {
			words = append(words, pkg)
		}
	}
	words = append(words, "-run", "^"+strings.ReplaceAll(regexp.QuoteMeta(test), "/", "$/^")+"$", simFlag)
	for i, word := range words {
		words[i] = text.ShellWord(word)
	}
	return strings.Join(words, " ")
}
