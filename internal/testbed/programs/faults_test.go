package programs

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/targetfile"
)

const (
	second = time.Second
	tenth  = second / 10
)

var oldState = map[string]string{"fresh": "", "state": "old"}

func saving(faults string) setup {
	return setup{node: args("save"), nodes: 2, files: oldState, faults: faults}
}

func (o outcome) found(node string) string {
	for _, line := range o.log[node] {
		if found, ok := strings.CutPrefix(line, "finds: "); ok {
			return found
		}
	}
	return "no restart"
}

func TestACueFallsBetweenTwoSystemCalls(t *testing.T) {
	const old, drafted, saved = `[state="old"]`, `[draft="new" state="old"]`, `[state="new"]`
	for _, c := range []struct{ when, killed, posix, ext4 string }{
		{"writes draft", drafted, old, old},
		{"syncs draft", drafted, old, old},
		{"synced draft", drafted, old, drafted},
		{"logs drafted", drafted, old, drafted},
		{"renames draft", drafted, old, drafted},
		{"renamed state", saved, old, drafted},
		{"syncs ., nth: 3", saved, old, drafted},
		{"synced ., nth: 3", saved, saved, saved},
	} {
		t.Run(strings.ReplaceAll(c.when, ",", ""), func(t *testing.T) {
			crash := fmt.Sprintf("{when: %s, on: n1, do: crash, node: n1, for: 1s", c.when)
			assert.Equal(t, c.killed, saving(crash+", how: keep}").pass(t).found("n1"))
			s := saving(crash + "}")
			assert.Equal(t, c.posix, s.pass(t).found("n1"))
			s.more = "options: {filesystem: ext4}"
			assert.Equal(t, c.ext4, s.pass(t).found("n1"))
		})
	}
}

func TestACueFallsBeforeOrAfterASend(t *testing.T) {
	for when, heard := range map[string]string{"sending Data": `hears: ""`, "sends Data": `hears: "saved"`} {
		o := saving(fmt.Sprintf("{when: %s, on: n1, do: crash, node: n1, for: 2s}", when)).pass(t)
		assert.Equal(t, []string{"drafted", heard}, o.log["n2"], when)
	}
}

func TestATornPowerFailureHasSeveralOutcomes(t *testing.T) {
	outcomes := map[string]bool{}
	for seed := 1; seed <= 30; seed++ {
		s := saving("{when: renamed, on: n1, do: crash, node: n1, how: tear, for: 1s}")
		s.seed = seed
		outcomes[s.pass(t).found("n1")] = true
	}
	require.ElementsMatch(t, []string{`[state="old"]`, `[draft="new" state="old"]`, `[state="new"]`}, slices.Collect(maps.Keys(outcomes)))
}

func TestAllNodesLosePowerAtOnce(t *testing.T) {
	o := setup{node: args("term unhandled"), nodes: 3, files: oldState, faults: "{at: 1s, do: crash, node: all, for: 1s}"}.pass(t)
	for i, node := range args("n1 n2 n3") {
		assert.Equal(t, []time.Duration{second}, o.crashes[node])
		assert.Equal(t, `[state="old"]`, o.found(node))
		assert.Contains(t, o.losses[i], "the last 4 bytes of unsynced")
	}
}

func TestStoresIntoAMappingAreWrites(t *testing.T) {
	for fault, want := range map[string]string{
		"when: renamed, do: crash, how: keep": `[moved="new"]`,
		"when: syncs moved, do: crash":        `[state="old"]`,
		"when: synced moved, do: crash":       `[state="new"]`,
		"at: 1s, do: stop":                    `[moved="end"]`,
	} {
		o := setup{node: args("save-mapped"), files: oldState, faults: "{" + fault + ", node: n1, for: 1s}"}.pass(t)
		assert.Equal(t, want, o.found("n1"), fault)
	}
}

func TestADiskFaultAimsAtAPathAndEnds(t *testing.T) {
	for fault, want := range map[string]string{
		"slow-disk, by: 300ms":   "ok ok 300ms",
		"stall-disk":             "ok ok 500ms",
		"disk-error, how: sync":  "ok input/output error 0s",
		"disk-error, how: write": "input/output error input/output error 0s",
		"full-disk":              "no space left on device ok 0s",
	} {
		const sound = "ok ok 0s"
		for path, other := range map[string]string{", path: wal": sound, ", path: 'l*'": sound, ", path: wal/log": sound, "": want} {
			o := setup{node: args("append"), faults: fmt.Sprintf("{at: 500ms, for: 1s, node: n1, do: %s%s}", fault, path)}.pass(t)
			assert.ElementsMatch(t, []string{"wal/log: " + want, "db: " + other}, o.log["n1"][:2], fault+path)
			assert.ElementsMatch(t, []string{"wal/log: " + sound, "db: " + sound}, o.log["n1"][2:], fault+path)
			assert.Empty(t, o.Idle)
		}
	}
}

func TestOneBitIsFlippedInTheFileThatIsAimedAt(t *testing.T) {
	files := map[string]string{"wal/log": strings.Repeat("x", 10), "db": strings.Repeat("x", 10_000)}
	o := setup{node: args("flipped"), files: files, faults: "{at: 1s, do: corrupt, node: n1, path: wal, for: 1s}"}.pass(t)
	require.Equal(t, []string{"wal/log: 0", "db: 0", "wal/log: 1", "db: 0"}, o.log["n1"])
}

func TestClocksAndPauses(t *testing.T) {
	for _, c := range []struct {
		fault  string
		second string        // what the program reads when it next wakes
		at     time.Duration // in true time
	}{
		{"drift, rate: 100%", "2s 2030 00:02.0", 16 * tenth},
		{"drift, rate: -50%", "2s 2030 00:02.0", 28 * tenth},
		{"jump, by: 1m", "1m1.2s 2030 01:01.2", 12 * tenth},
		{"pause, for: 3s", "4.2s 2030 00:04.2", 42 * tenth},
		{"crash, for: 3s", "1s 2030 00:05.2", 52 * tenth},
	} {
		o := setup{node: args("tick"), faults: "{at: 1200ms, node: n1, do: " + c.fault + "}"}.pass(t)
		assert.Equal(t, []string{"1s 2030 00:01.0", c.second}, o.log["n1"][:2], c.fault)
		assert.Equal(t, []time.Duration{second, c.at}, o.times["n1"][:2], c.fault)
	}
}

func TestSIGTERM(t *testing.T) {
	for how, c := range map[string]struct {
		down  time.Duration
		found string
	}{
		"handled":   {11 * tenth, `[farewell="bye" state="old" unsynced="kept"]`},
		"unhandled": {second, `[state="old" unsynced="kept"]`},
		"ignored":   {3 * second, `[state="old" unsynced="kept"]`},
	} {
		o := setup{node: args("term " + how), files: oldState, faults: "{at: 1020ms, do: stop, node: n1, for: 2s}"}.pass(t)
		assert.Equal(t, []time.Duration{c.down}, o.crashes["n1"], how)
		assert.Equal(t, c.found, o.found("n1"), how)
	}
}

func TestWhatAWriterSeesOfFaults(t *testing.T) {
	const broken = "writing ends: (connection reset by peer|broken pipe)"
	for _, c := range []struct {
		name, peer, fault, ends string
		from, until             time.Duration
	}{
		{"a kill", "reads", "at: 1s, do: crash, how: keep, for: 5s", broken, second, 13 * tenth},
		{"a kill, with the buffer full", "sleeps", "at: 1s, do: crash, how: keep, for: 5s", broken, second, 13 * tenth},
		{"a kill before the answer", "reads", "when: sending Accept, do: crash, how: keep, for: 5s", "connection refused", 0, 2 * tenth},
		{"a power failure", "reads", "at: 1s, do: crash, for: 5s", broken, 6 * second, 8 * second},
		{"a long cut", "reads", "at: 1s, do: isolate, for: 20m", "connection timed out", 15 * time.Minute, 16 * time.Minute},
	} {
		for seed := 1; seed <= 4; seed++ {
			o := setup{node: args("talk " + c.peer), nodes: 2, seed: seed, faults: "{node: n2, " + c.fault + "}"}.pass(t)
			require.Len(t, o.log["n1"], 1, c.name)
			assert.Regexp(t, c.ends, o.log["n1"][0], c.name)
			assert.True(t, c.from <= o.times["n1"][0] && o.times["n1"][0] <= c.until, "%s: at %v", c.name, o.times["n1"])
		}
	}
	o := setup{node: args("talk reads"), nodes: 2, faults: "{at: 1s, do: isolate, node: n2, for: 3s}"}.pass(t)
	assert.Empty(t, o.log, "a short cut only stalls")
}

func TestADatagramIsRefusedOnlyByAMachineWithPower(t *testing.T) {
	o := setup{node: args("ping"), nodes: 2, faults: `{at: 1500ms, do: crash, how: keep, node: n2, for: 1s},
 {at: 2700ms, do: crash, node: n2, for: 1s}`}.pass(t)
	require.Equal(t, []string{"answer: ok", "answer: connection refused", "answer: i/o timeout", "answer: ok"}, o.log["n1"][:4])
}

func TestOnlyPreemptionShowsARace(t *testing.T) {
	lostUpdates := func(faults string) (count int) {
		for seed := range 150 {
			log := setup{node: args("race"), seed: seed + 1, faults: faults}.finish(t)
			if log[len(log)-1] == "1" {
				count++
				assert.Regexp(t, `held up for .* before a lock in main\.race\.func2`, strings.Join(log, "\n"))
			}
		}
		return count
	}
	assert.Zero(t, lostUpdates(""))
	assert.Positive(t, lostUpdates("{do: preempt, node: n1, by: 100ms}"))
}

func TestNoProgressIsDueInSomeStates(t *testing.T) {
	silent := setup{node: args("origin"), client: args("client"), more: "spares: 1\nworkload: {clients: 1}"}
	require.Equal(t, checkers.Liveness, silent.run(t).Check())

	broken := silent
	broken.observe = []targetfile.Rule{{Log: ".", Is: "needs-repair"}}
	assert.Equal(t, "n1 logs that it needs an operator's repair", broken.run(t).Unjudged)

	growing := silent
	growing.faults = "{at: 1s, do: reconfigure, node: n1, add: n2}"
	assert.Contains(t, growing.run(t).Unjudged, "a quorum may need n2")
	growing.nodes, growing.faults = 3, "{at: 1s, do: reconfigure, node: n1, add: n4}"
	assert.Equal(t, checkers.Liveness, growing.run(t).Check())
}
