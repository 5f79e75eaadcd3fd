package program

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/scenario"
)

func newHome(t *testing.T, path string) string {
	dir := resolved(t.TempDir())
	require.NoError(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module "+path+"\n"), 0o644))
	return dir
}

func TestARecordedSourceIsFoundAgain(t *testing.T) {
	mine, namesake, other, nowhere := newHome(t, "mine"), newHome(t, "mine"), newHome(t, "other"), t.TempDir()
	source := scenario.Source{Package: "mine/sim", Module: mine}
	for name, c := range map[string]struct{ savedIn, readIn, user, want string }{
		"inside its module":              {mine, mine, nowhere, mine},
		"in a copy of its module":        {mine, namesake, mine, namesake},
		"saved in a module of that name": {namesake, namesake, namesake, mine},
		"saved outside":                  {nowhere, nowhere, other, mine},
		"taken out of its module":        {mine, nowhere, mine, mine},
		"taken into a module without it": {mine, other, mine, mine},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(c.user)
			found, err := Locate(Recorded(source, filepath.Join(c.savedIn, "failures")), filepath.Join(c.readIn, "failures"))
			require.NoError(t, err)
			assert.Equal(t, scenario.Source{Package: "mine/sim", Module: c.want}, found)
		})
	}
}

func TestAFileNamesOnlyAnImportPath(t *testing.T) {
	for _, pkg := range []string{"-toolexec=x", "a.org/b@latest", "a.org/...", "../b", "/b", "./b", "all", "b.go", "a b", ""} {
		_, err := Locate(scenario.Source{Package: pkg}, ".")
		assert.ErrorContains(t, err, "is not the import path of one package", pkg)
	}
}

func TestATargetOfAUsersModuleIsNoStandIn(t *testing.T) {
	assert.True(t, IsStandIn(&scenario.Target{Source: scenario.Source{Package: externalModule + "/targets/etcd"}}))
	assert.False(t, IsStandIn(&scenario.Target{Source: scenario.Source{Package: "mine/sim", Module: "/mine"}}))
}

func TestPatternsAndFoldersWithoutGoFilesAreRefused(t *testing.T) {
	t.Chdir(newHome(t, "mine"))
	require.NoError(t, os.Mkdir("empty", 0o755))
	for typed, want := range map[string]string{
		"./empty":   "the folder ./empty has no Go files",
		"./empty:t": "the folder ./empty has no Go files",
		"./...":     "patterns are not taken",
		"mine/...":  "patterns are not taken",
	} {
		_, err := ParsePackage(typed)
		assert.ErrorContains(t, err, want, typed)
	}
}

func TestARecordedTargetFileIsFoundAgain(t *testing.T) {
	mine, nowhere := newHome(t, "mine"), resolved(t.TempDir())
	source := FileSource(filepath.Join(mine, "store.yaml"))
	require.NoError(t, os.WriteFile(source.File, nil, 0o644))
	recorded := Recorded(source, filepath.Join(mine, "failures"))
	assert.Equal(t, scenario.Source{File: "../store.yaml"}, recorded)
	for name, c := range map[string]struct{ readIn, user string }{
		"where it was saved":      {filepath.Join(mine, "failures"), nowhere},
		"moved within its module": {filepath.Join(mine, "testdata", "scenarios"), nowhere},
		"taken out of its module": {nowhere, mine},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(c.user)
			found, err := Locate(recorded, c.readIn)
			require.NoError(t, err)
			assert.Equal(t, source, found)
		})
	}
	_, err := Locate(recorded, nowhere)
	assert.ErrorContains(t, err, "which is not here")
}
