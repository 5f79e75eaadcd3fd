package jepsen_test

import (
	"bytes"
	"encoding/csv"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers/jepsen"
	"github.com/quorumsim/quorumsim/checkers/linear"
)

var okEntry = regexp.MustCompile(`[:"]ok\b`)

// requireVerdict checks a file, and after a violation checks the witness by itself.
func requireVerdict(t *testing.T, path string, m jepsen.Model, want string) {
	t.Helper()
	src, err := os.ReadFile(path)
	require.NoError(t, err)
	h, err := jepsen.Read(bytes.NewReader(src), path, m)
	require.NoError(t, err)
	result, err := h.Check(0)
	require.NoError(t, err)
	if want == "pass" && !okEntry.Match(src) {
		// Other checkers pass a history in which nothing succeeded.
		require.True(t, result.Empty, path)
		want = "unknown"
	}
	require.Equal(t, want, result.Verdict.String(), path)
	if result.Verdict == linear.Fail {
		var witness []linear.Op
		for _, i := range result.Witness {
			witness = append(witness, h.Ops[i])
		}
		// Waiters for a busy lock overlap, so only a count over many hand-overs shows its violation.
		if !strings.Contains(path, "mutex") {
			require.LessOrEqual(t, len(witness), 12, path)
		}
		require.Equal(t, linear.Fail, linear.Check(h.Model, witness, 0).Verdict, path)
	}
}

func TestHistoriesInPorcupinesModule(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/anishathalye/porcupine").Output()
	require.NoError(t, err)
	dir := filepath.Join(strings.TrimSpace(string(out)), "test_data")

	// The verdicts are those of porcupine's own tests. Log 95 is empty.
	valid := []int{2, 5, 7, 18, 25, 31, 38, 45, 48, 49, 51, 53, 56, 67, 75, 76, 80, 87, 92, 98, 100, 101, 102}
	for n := range 103 {
		if n != 95 {
			want := map[bool]string{true: "pass", false: "fail"}[slices.Contains(valid, n)]
			requireVerdict(t, filepath.Join(dir, "jepsen", fmt.Sprintf("etcd_%03d.log", n)), model(t, "cas-register"), want)
		}
	}
	for _, clients := range []string{"c01", "c10", "c50"} {
		requireVerdict(t, filepath.Join(dir, "kv", clients+"-ok.txt"), model(t, "kv"), "pass")
		requireVerdict(t, filepath.Join(dir, "kv", clients+"-bad.txt"), model(t, "kv"), "fail")
	}
}

var publicHistories = flag.String("histories", "", "the folder of other projects' histories, which are not ours to ship")

// The folder lists them in verdicts.tsv by path, model, initial value and verdict.
func TestOtherPublicHistories(t *testing.T) {
	dir := *publicHistories
	if dir == "" {
		t.Skip("name a folder of public histories with -histories")
	}
	list, err := os.ReadFile(filepath.Join(dir, "verdicts.tsv"))
	require.NoError(t, err)
	table := csv.NewReader(strings.NewReader(string(list)))
	table.Comma = '\t'
	rows, err := table.ReadAll()
	require.NoError(t, err)
	rows = slices.DeleteFunc(rows[1:], func(row []string) bool { return strings.HasPrefix(row[0], "porcupine:") })
	require.NotEmpty(t, rows)
	for _, row := range rows {
		m := model(t, row[1])
		if row[2] != "-" {
			m, err = m.StartingAt(row[2])
			require.NoError(t, err)
		}
		requireVerdict(t, filepath.Join(dir, row[0]), m, row[3])
	}
}

func model(t testing.TB, name string) jepsen.Model {
	t.Helper()
	m, err := jepsen.ModelNamed(name)
	require.NoError(t, err)
	return m
}
