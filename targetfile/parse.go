package targetfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/quorumsim/quorumsim/internal/yamlfile"
	"github.com/quorumsim/quorumsim/scenario"
)

var format = yamlfile.Format{Holds: "target", MaxSize: 1 << 20}

// ErrScenario is the error for a scenario that is read as a target file.
var ErrScenario = errors.New("this is a scenario, not a target file")

// Load reads a target file, builds its programs unless the cache has them, and returns its target.
func Load(path string) (*scenario.Target, error) {
	data, err := Read(path)
	if err != nil {
		return nil, err
	}
	f, err := Parse(path, data)
	if err != nil {
		return nil, err
	}
	return f.Target(filepath.Dir(path))
}

// Read returns the contents of a target file, for [Parse]. It stops once they are too large for one.
func Read(path string) ([]byte, error) { return format.Read(path) }

// Parse reads and checks the contents of a target file, which are at most 1 MB. Its errors begin with the name and the line.
func Parse(name string, data []byte) (*File, error) {
	f := &File{path: name}
	if err := f.decode(data); err != nil {
		return nil, withQuotingHint(f.placed(err), lineOf(data, f.document.Line(err)))
	}
	stem := strings.TrimSuffix(filepath.Base(name), filepath.Ext(name))
	f.Name = cmp.Or(f.Name, notInNames.ReplaceAllString(stem, "-"))
	if _, err := f.Assemble(Parts{}); err != nil {
		return nil, err
	}
	return f, nil
}

// foreign has the keys that show a file to be of another kind than this version reads.
type foreign struct {
	Node   struct{} `key:"node"`
	Client struct{} `key:"client"`
}

func (f *File) decode(data []byte) (err error) {
	f.document, err = format.Parse(data)
	if err != nil {
		return err
	}
	if err := yamlfile.DecodePart(f.document, new(foreign)); err != nil {
		return err
	}
	if f.document.Has("target") && !f.document.Has("node") {
		return ErrScenario
	}
	for _, path := range []string{"node.wasm", "node.bridge", "client.wasm", "client.bridge"} {
		if f.document.Has(path) {
			return yamlfile.Wrong(path, "%s is not supported; a program is a Go main package, as in `go: ./server`", filepath.Ext(path)[1:])
		}
	}
	return yamlfile.Decode(f.document, f)
}

func lineOf(data []byte, number int) []byte {
	lines := bytes.Split(data, []byte("\n"))
	if number < 1 || number > len(lines) {
		return nil
	}
	return lines[number-1]
}

var quoted = regexp.MustCompile(`'[^']*'|"[^"]*"`)

// withQuotingHint explains the commonest mistake, for YAML takes the braces of a template for its own.
func withQuotingHint(err error, line []byte) error {
	if !bytes.Contains(quoted.ReplaceAll(line, nil), []byte("{{")) {
		return err
	}
	return fmt.Errorf("%w; put a template in single quotes, as in '--name={{.Name}}'", err)
}
