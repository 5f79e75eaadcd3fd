package scenario

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/quorumsim/quorumsim/internal/base/atomicfile"
	"github.com/quorumsim/quorumsim/internal/base/text"
)

// maxFileSize is the largest scenario file, in bytes.
const maxFileSize = 32 << 20

// Find returns the target of that name, in any letter case.
func Find(name string, targets ...*Target) (*Target, error) {
	var names []string
	for _, t := range targets {
		if strings.EqualFold(t.Name, name) {
			return t, nil
		}
		names = append(names, t.Name)
	}
	return nil, text.Unknown("target", name, names)
}

// Load reads and checks a scenario file for one of the targets.
func Load(path string, targets ...*Target) (*Target, *Scenario, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, nil, err
	}
	return Parse(path, data, targets...)
}

// readFile stops just past the largest size, for the file may be a pipe that never ends.
func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

// Peek reads a scenario file whose target may not be at hand yet. It returns the contents, for [Parse], and a scenario that has
// only Target and Source. Both are empty if the file is so wrong that Parse will refuse it whatever the targets.
func Peek(path string) (data []byte, head *Scenario, err error) {
	data, err = readFile(path)
	if err != nil {
		return nil, nil, err
	}
	d := decoder{lines: map[string]int{}}
	_, found, err := d.head(data)
	if err != nil {
		return data, new(Scenario), nil
	}
	return data, &Scenario{Target: found.Target, Source: found.Source}, nil
}

// Parse is Load for the contents of a file. Its errors begin with the name and the line.
func Parse(name string, data []byte, targets ...*Target) (*Target, *Scenario, error) {
	d := decoder{lines: map[string]int{"": 1}}
	t, s, err := d.parse(data, targets)
	var at keyError
	switch {
	case err == nil:
		return t, s, nil
	case errors.As(err, &at):
		return nil, nil, fmt.Errorf("%s:%d: %w", name, d.line(at.key), err)
	}
	if message, isSyntax := strings.CutPrefix(err.Error(), "yaml: "); isSyntax || withLine.MatchString(message) {
		return nil, nil, placed(name, message)
	}
	return nil, nil, fmt.Errorf("%s: %w", name, err)
}

var (
	withLine = regexp.MustCompile(`^line (\d+): (.*)`)
	// The library counts lines from 0 in these errors, which are its parser's, and from 1 in its scanner's.
	parserError = regexp.MustCompile(`^did not find expected ('[,-]'|<|key|node content)`)
)

// placed puts the file's name, and the line if it has one, before a message about its syntax.
func placed(name, message string) error {
	if found := withLine.FindStringSubmatch(message); found != nil {
		line, _ := strconv.Atoi(found[1])
		message = found[2]
		if parserError.MatchString(message) {
			line++
		}
		name += ":" + strconv.Itoa(line)
	}
	if strings.HasSuffix(message, "cannot start any token") {
		message += "; indent with spaces, not tabs, and let nothing begin with `, @ or % outside quotes"
	}
	return fmt.Errorf("%s: %s", name, message)
}

// A head is the part of a file that is read first, since the defaults of the rest depend on the target.
type head struct {
	Format int    `key:"format"`
	Target string `key:"target"`
	Source Source `key:"source"`
}

func (d *decoder) head(data []byte) (*yaml.Node, head, error) {
	h := head{Format: Format}
	root, err := document(data)
	if err != nil {
		return nil, h, err
	}
	if err := checkAliases(root); err != nil {
		return nil, h, err
	}
	d.lenient = true
	if err := d.decode("", root, reflect.ValueOf(&h).Elem()); err != nil {
		return nil, h, err
	}
	d.lenient = false
	if h.Format != Format {
		return nil, h, wrong("format", "the file has format %d, and this version reads format %d", h.Format, Format)
	}
	return root, h, nil
}

func (d *decoder) parse(data []byte, targets []*Target) (*Target, *Scenario, error) {
	root, head, err := d.head(data)
	if err != nil {
		return nil, nil, err
	}
	if head.Target == "" {
		// A misspelt key is the likelier cause.
		return nil, nil, cmp.Or(d.decode("", root, reflect.ValueOf(new(Scenario)).Elem()), errNoTarget)
	}
	t, err := Find(head.Target, targets...)
	if err != nil {
		return nil, nil, keyError{"target", err}
	}
	s := New(t)
	if err := d.decode("", root, reflect.ValueOf(s).Elem()); err != nil {
		return nil, nil, err
	}
	_, clientsGiven := d.lines["workload.clients"]
	t.respell(s)
	assignClients(&s.Workload, clientsGiven)
	return t, s, t.Validate(s)
}

var errNoTarget = errors.New("the scenario names no target; add a line such as `target: NAME`")

func document(data []byte) (*yaml.Node, error) {
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("a scenario file is at most %d MB", maxFileSize>>20)
	}
	var root *yaml.Node
	for stream := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var next yaml.Node
		switch err := stream.Decode(&next); {
		case errors.Is(err, io.EOF) && root == nil:
			return nil, errNoTarget
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, err
		case next.Content[0].Tag == "!!null":
		case root != nil:
			return nil, fmt.Errorf("line %d: a file holds one scenario, and a second begins here", next.Line)
		default:
			root = next.Content[0]
		}
	}
}

// Save writes a scenario file, atomically, in place of any that is there.
func Save(path string, t *Target, s *Scenario) error { return atomicfile.Write(path, Marshal(t, s)) }
