package simtest_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/examples/primarybackup"
	"github.com/quorumsim/quorumsim/internal/testbed/unruly"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/simtest"
)

const subjectVariable = "SIMTEST_SUBJECT"

type deaf struct{}

func (deaf) Receive(sim.ID, any) {}
func (deaf) Timer(int)           {}

// TestSubject is a user's test. The other tests run it in a process and a folder of its own.
func TestSubject(t *testing.T) {
	config := simtest.Config{Seeds: "1..20", Pins: simtest.Pins{Faults: []string{"none"}}}
	var target *scenario.Target
	switch name := os.Getenv(subjectVariable); name {
	case "":
		t.Skip("only the other tests run it")
	case "buggy":
		target, config = primarybackup.Target, simtest.Config{Seeds: "1..10000"}
	case "lucky": // Its campaign finds nothing.
		target = primarybackup.Target
	case "unreached":
		target, config.Reach = unruly.Target("sound"), []string{"Operation Completed", "snapshot sent"}
	case "misnamed":
		misnamed := *primarybackup.Target
		target, misnamed.MessageTypes = &misnamed, []string{"Append"}
	case "deaf":
		target = &scenario.Target{Name: name, Setup: func(*scenario.Config) (scenario.System, error) {
			return scenario.System{Timeout: 1e6, Deadline: sim.Forever, Start: func(*sim.Env) sim.Node { return deaf{} }}, nil
		}}
	default:
		target = unruly.Target(name)
	}
	t.Run("it's (a) case", func(t *testing.T) {
		t.Parallel()
		simtest.Fuzz(t, target, config)
	})
}

const (
	savedDir = "testdata/TestSubject_it_s__a__case"
	runFlag  = `-run '^TestSubject$/^it'\''s_\(a\)_case$'`
)

type subject struct {
	t   *testing.T
	dir string
	env []string
}

func newSubject(t *testing.T, env ...string) *subject {
	t.Parallel()
	return &subject{t, t.TempDir(), env}
}

func (s *subject) run(passes bool, name string, flags ...string) string {
	s.t.Helper()
	self, err := os.Executable()
	require.NoError(s.t, err)
	cmd := exec.Command(self, append([]string{"-test.run=^TestSubject$", "-test.v"}, flags...)...)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "QUORUMSIM_FOR=", "QUORUMSIM_SEEDS=", "GORACE=atexit_sleep_ms=0", subjectVariable+"="+name)
	cmd.Env = append(cmd.Env, s.env...)
	out, err := cmd.CombinedOutput()
	require.Equal(s.t, passes, err == nil, "%v\n%s", err, out)
	return string(out)
}

func (s *subject) files(pattern string) []string {
	files, err := filepath.Glob(filepath.Join(s.dir, pattern))
	require.NoError(s.t, err)
	return files
}

func (s *subject) save(name, contents string) {
	require.NoError(s.t, os.MkdirAll(filepath.Join(s.dir, savedDir), 0o755))
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, savedDir, name), []byte(contents), 0o644))
}

func find(t *testing.T, pattern, in string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(in)
	require.NotNil(t, match, "no %s in\n%s", pattern, in)
	return match[1]
}

func TestAFailureIsShrunkSavedAndReplayed(t *testing.T) {
	s := newSubject(t)
	out := s.run(false, "buggy")
	headline := find(t, `(FAIL agreement: .*) \(seed`, out)
	assert.Contains(t, out, "shrunk from")
	assert.Contains(t, out, "commits index")
	assert.Contains(t, out, "github.com/quorumsim/quorumsim/simtest "+runFlag)
	require.Len(t, s.files(savedDir+"/*.yaml"), 1)

	flag := find(t, `rerun: .* (-sim.replay=\S+)`, out)
	assert.Contains(t, s.run(false, "buggy", flag), headline)
	assert.Regexp(t, `\d+ +\d+\.\d+s +n1 +send`, s.run(false, "buggy", flag, "-sim.trace", "-sim.break=3"))
	assert.Contains(t, s.run(false, "lucky"), headline, "it is replayed without being asked for")
	assert.Contains(t, s.run(false, "buggy", "-sim.seed="+find(t, `\(seed (\d+)\)`, out)), headline)
	assert.Len(t, s.files(savedDir+"/*.yaml"), 1, "the same failure is saved once")
	assert.Len(t, s.files("*"), 1, "nothing is left but testdata")
}

func TestASavedFailureIsTriedUnderNearbySeeds(t *testing.T) {
	s := newSubject(t)
	s.save("near-miss.yaml", "target: panic\nseed: 10\n")
	out := s.run(false, "panic")
	assert.Contains(t, out, "passes under its own seed, but not under seed 13")
	assert.Contains(t, out, "FAIL panic: n1 panics in unruly.divide")
}

func TestABrokenSavedFileFails(t *testing.T) {
	s := newSubject(t)
	s.save("typo.YML", "target: sound\nsed: 10\n")
	assert.Contains(t, s.run(false, "sound"), `typo.YML:2: unknown key "sed"`)
}

func TestAPassLeavesNothingAndSaysWhatItReached(t *testing.T) {
	s := newSubject(t)
	out := s.run(true, "sound")
	assert.Contains(t, out, "PASS 20 runs of sound from seed 1")
	assert.Contains(t, out, "operation completed 100%")
	assert.Empty(t, s.files("*"))
}

func TestTestingNothingFails(t *testing.T) {
	s := newSubject(t)
	assert.Contains(t, s.run(false, "deaf"), "no operation completed in 20 runs, so nothing was tested")
	assert.Contains(t, s.run(false, "unreached"), `no run reached "snapshot sent"`+"\n")
	assert.Contains(t, s.run(false, "misnamed"), "aimed at the MessageTypes Append, but the nodes send ")
}

func TestFlags(t *testing.T) {
	s := newSubject(t)
	assert.Contains(t, s.run(true, "sound", "-sim.seeds=100..104"), "PASS 5 runs of sound from seed 100,")
	assert.NotContains(t, s.run(true, "sound", "-sim.for=20ms"), "from seed 1,")
	for flag, want := range map[string]string{
		"-sim.for=long":       `-sim.for "long" is not a time`,
		"-sim.for=1h":         "add -timeout=0",
		"-sim.seeds=9..1":     `"9..1" is not a rising range`,
		"-sim.trace":          "are for one run",
		"-sim.replay=no.yaml": "no.yaml",
	} {
		assert.Contains(t, s.run(false, "sound", flag, "-test.timeout=1m"), want)
	}
	assert.Contains(t, s.run(false, "sound", "-sim.seed=1", "-sim.break=999999"), "the run has only")
	s.env = []string{"QUORUMSIM_SEEDS=7..9"}
	assert.Contains(t, s.run(true, "sound"), "PASS 3 runs of sound from seed 7,")
}

func TestAShortCampaignIsAudited(t *testing.T) {
	s := newSubject(t)
	out := s.run(false, "random", "-sim.seeds=10..12")
	assert.Contains(t, out, "likely because of global randomness")
	assert.Contains(t, s.run(false, "random", find(t, `rerun: .* (-sim.replay=\S+)`, out)), "likely because of global randomness")
}

func TestADeathLeavesItsSeed(t *testing.T) {
	for name, want := range map[string]string{
		"exit":   "if it dies, TestSubject_it_s__a__case.",
		"fatal":  "the log is corrupt",
		"goexit": "runtime.Goexit",
		"loop":   "FAIL hang: an endless loop in or below unruly.(*node).Receive",
		"memory": "FAIL memory: runaway memory",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSubject(t, map[string]string{"loop": "QUORUMSIM_HANG=300ms"}[name], "QUORUMSIM_MEMORY_MB=96")
			out := s.run(false, name)
			assert.Contains(t, out, want)
			left := s.files("*.seed")
			require.Len(t, left, 1)
			seed, err := os.ReadFile(left[0])
			require.NoError(t, err)
			assert.Equal(t, "3", strings.TrimSpace(string(seed)))
			if name != "exit" && name != "fatal" {
				assert.Contains(t, out, runFlag+" -sim.seed=3")
			}

			assert.Contains(t, s.run(true, "sound"), "ran seed 3, which now runs first")
			assert.Empty(t, s.files("*"))
		})
	}
}

func TestADeathInASavedScenarioLeavesIt(t *testing.T) {
	s := newSubject(t)
	s.save("near-miss.yaml", "target: exit\nseed: 10\n")
	s.run(false, "exit")
	left := s.files("*.yaml")
	require.Len(t, left, 1)
	_, held, err := scenario.Load(left[0], unruly.Targets...)
	require.NoError(t, err)
	assert.EqualValues(t, 13, held.Seed)
}

func TestImportsAreLight(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", ".").Output()
	require.NoError(t, err)
	allowed := []string{"github.com/quorumsim/quorumsim", "github.com/anishathalye/porcupine", "go.yaml.in/yaml/v3"}
	require.Contains(t, string(out), allowed[1])
	assert.Subset(t, allowed, strings.Fields(string(out)))
}
