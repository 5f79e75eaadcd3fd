package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	module = "github.com/quorumsim/quorumsim/"
	root   = "../../.."
)

// rows are the layers of docs/architecture.md, from the bottom. A folder's sub-folders are in its row unless they are listed.
var rows = [][]string{
	{"protocols", "internal/guest", "internal/base", "internal/engine/arena", "internal/engine/hidden"},
	{"internal/engine/journal", "internal/worker"},
	{"sim"},
	{"network", "internal/engine/process", "internal/engine/files", "checkers", "internal/engine/trace", "internal/engine/wire"},
	{"internal/engine/kernel", "internal/engine/roster"},
	{"sim/bubble", "internal/engine/streams", "internal/engine/links", "internal/engine/judge"},
	{"workload", "internal/engine/stage"},
	{"faults", "internal/engine/maelstrom", "internal/engine/clients"},
	{"internal/engine/plan"},
	{"internal/yamlfile"},
	{"scenario"},
	{"internal/inspect", "internal/engine/machine"},
	{"internal/reporting"},
	{"internal/search", "report", "targets"},
	{"explore"},
	{"latency", "internal/tools", "internal/search/distill"},
	{"internal/failover", "targetfile"},
	{"latency/chart", "internal/tools/kit"},
	{"internal/tools/zoo"},
	{"cli", "simtest"},
	{"cmd", "examples", "deploy", "bench", "tests", "internal/testbed"},
}

// placeOf returns the listed folder that holds another most closely, and its row.
func placeOf(folder string) (place string, row int) {
	// The second module's folders stand where those of the same names do in the first.
	for place = strings.TrimPrefix(folder, "external/"); place != "."; place = path.Dir(place) {
		row = slices.IndexFunc(rows, func(places []string) bool { return slices.Contains(places, place) })
		if row >= 0 {
			break
		}
	}
	return place, row
}

// eachFile parses every Go file of the project, and names it by its path from the root.
func eachFile(t *testing.T, visit func(name string, file *ast.File, places *token.FileSet)) {
	places, files := token.NewFileSet(), 0
	require.NoError(t, filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(name) != ".go" {
			return err
		}
		file, err := parser.ParseFile(places, name, nil, parser.SkipObjectResolution)
		if err == nil {
			files++
			visit(strings.TrimPrefix(filepath.ToSlash(name), root+"/"), file, places)
		}
		return err
	}))
	require.Greater(t, files, 100)
}

func TestAPackageImportsOnlyTheRowsBelowIt(t *testing.T) {
	eachFile(t, func(name string, file *ast.File, _ *token.FileSet) {
		if strings.HasSuffix(name, "_test.go") || strings.Contains(name, "testdata/") {
			return
		}
		own, row := placeOf(path.Dir(name))
		require.GreaterOrEqual(t, row, 0, "%s is in no row", name)
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			imported, ours := strings.CutPrefix(imported, module)
			if !ours {
				continue
			}
			other, otherRow := placeOf(imported)
			assert.True(t, other == own || otherRow < row, "%s imports %s, which is not in a lower row", name, imported)
			knowsProtocols := own == "protocols" || own == "targets" || own == "examples"
			assert.True(t, other != "protocols" || knowsProtocols,
				"%s imports %s; only targets and examples know a protocol", name, imported)
		}
	})
}
