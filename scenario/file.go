package scenario

import (
	"cmp"
	"errors"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/atomicfile"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/yamlfile"
)

var fileFormat = yamlfile.Format{Holds: "scenario", MaxSize: 32 << 20}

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
	data, err := fileFormat.Read(path)
	if err != nil {
		return nil, nil, err
	}
	return Parse(path, data, targets...)
}

// Peek reads a scenario file whose target may not be at hand yet. It returns the contents, for [Parse], and a scenario that has
// only Target and Source. Both are empty if the file is so wrong that Parse will refuse it whatever the targets.
func Peek(path string) (data []byte, head *Scenario, err error) {
	data, err = fileFormat.Read(path)
	if err != nil {
		return nil, nil, err
	}
	d, err := fileFormat.Parse(data)
	if err != nil {
		return data, new(Scenario), nil
	}
	found, err := headOf(d)
	if err != nil {
		return data, new(Scenario), nil
	}
	return data, &Scenario{Target: found.Target, Source: found.Source}, nil
}

// Parse is Load for the contents of a file. Its errors begin with the name and the line.
func Parse(name string, data []byte, targets ...*Target) (*Target, *Scenario, error) {
	d, err := fileFormat.Parse(data)
	if err != nil {
		return nil, nil, d.Place(name, err)
	}
	t, s, err := decode(d, targets)
	if err != nil {
		return nil, nil, d.Place(name, err)
	}
	return t, s, nil
}

// A head is the part of a file that is read first, since the defaults of the rest depend on the target.
type head struct {
	Format int    `key:"format"`
	Target string `key:"target"`
	Source Source `key:"source"`
}

func headOf(d *yamlfile.Document) (head, error) {
	h := head{Format: Format}
	if err := yamlfile.DecodePart(d, &h); err != nil {
		return h, err
	}
	if h.Format != Format {
		return h, wrong("format", "the file has format %d, and this version reads format %d", h.Format, Format)
	}
	return h, nil
}

func decode(d *yamlfile.Document, targets []*Target) (*Target, *Scenario, error) {
	head, err := headOf(d)
	switch {
	case err != nil:
		return nil, nil, err
	case head.Target == "" && d.Has("node"):
		return nil, nil, ErrTargetFile
	case head.Target == "":
		// A misspelt key is the likelier cause.
		return nil, nil, cmp.Or(yamlfile.Decode(d, new(Scenario)), errNoTarget)
	}
	t, err := Find(head.Target, targets...)
	if err != nil {
		return nil, nil, keyError{"target", err}
	}
	s := New(t)
	if err := yamlfile.Decode(d, s); err != nil {
		return nil, nil, err
	}
	t.respell(s)
	assignClients(&s.Workload, d.Has("workload.clients"))
	return t, s, t.Validate(s)
}

var errNoTarget = errors.New("the scenario names no target; add a line such as `target: NAME`")

// ErrTargetFile is the error for a target file that is read as a scenario.
var ErrTargetFile = errors.New("this is a target file, not a scenario")

// Save writes a scenario file, atomically, in place of any that is there.
func Save(path string, t *Target, s *Scenario) error { return atomicfile.Write(path, Marshal(t, s)) }
