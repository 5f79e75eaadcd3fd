package targetfile

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/engine/machine"
	"github.com/quorumsim/quorumsim/sim"
)

func commandAt(t *testing.T, place machine.Place, p Program, part Part) machine.Command {
	t.Helper()
	f := File{Options: map[string]Option{"sync": {Default: "true"}, "snapshot-count": {Default: "5"}, "tickTime": {Default: "2s"}}}
	options, err := f.options()
	require.NoError(t, err)
	l, err := newLauncher(keyedProgram{"node", &p}, part)
	require.NoError(t, err)
	values := map[string]string{"sync": "off", "snapshot-count": "7", "tickTime": "1500ms", filesystem: ext4}
	c, err := l.command(fieldsOf(place, options, func(name string) string { return values[name] }))
	require.NoError(t, err)
	return c
}

func TestTemplates(t *testing.T) {
	place := machine.Place{ID: 2, Nodes: 4, Members: sim.SetOf(1, 2, 3), Joins: true}
	for template, want := range map[string]string{
		"{{.Name}} {{.Number}} {{.Joins}}":                        "n2 2 true",
		"{{.Nodes}} {{len .Members}}":                             "n1,n2,n3,n4 3",
		"{{range .Members}}<{{.}}>{{end}}":                        "<n1><n2><n3>",
		`{{each .Members "%s=http://%s:80%d"}}`:                   "n1=http://n1:801,n2=http://n2:802,n3=http://n3:803",
		`{{each (.Members | without .Name) "%s:1" | join " "}}`:   "n1:1 n3:1",
		"{{if not .sync}}unsafe{{end}} {{.filesystem}}":           "unsafe ext4",
		"{{gt .snapshot_count 6}} {{.tickTime.Milliseconds}} end": "true 1500 end",
	} {
		assert.Equal(t, []string{"node", want}, commandAt(t, place, Program{Args: []string{template}}, Part{}).Args)
	}
}

func TestACommandHasAllItsParts(t *testing.T) {
	p := Program{
		Args:  []string{"a", "{{if .sync}}dropped{{end}}", "b c"},
		Env:   map[string]string{"b": "", "ID": "{{.Number}}"},
		Files: map[string]string{"./etc/me": "{{.Name}}"},
	}
	part := Part{Executable: "/cache/x", Copies: map[string][]byte{"key.pem": []byte("{{.Name}}")}}
	assert.Equal(t, machine.Command{
		Path: "/cache/x", Args: []string{"node", "a", "b c"}, Env: []string{"ID=3", "b="},
		Files: map[string]string{"etc/me": "c3", "key.pem": "{{.Name}}"},
	}, commandAt(t, machine.Place{ID: sim.ClientID(3), Nodes: 1}, p, part))
}
