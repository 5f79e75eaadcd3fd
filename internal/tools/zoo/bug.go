package zoo

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/quorumsim/quorumsim/internal/base/text"
)

// A Bug is one file of the zoo. Its name is the file's.
type Bug struct {
	Name   string `yaml:"-"`
	Target string `yaml:"target"`
	Wrong  string `yaml:"wrong"`  // what is wrong, in a line
	Report string `yaml:"report"` // where such a bug was reported
	// Shallow marks a bug that shows even on a perfect network with no faults.
	Shallow bool `yaml:"shallow"`

	// Module is the path of the dependency that the file belongs to, if it is not in the module of the working folder.
	Module  string `yaml:"module"`
	File    string `yaml:"file"` // from the module's root
	Find    string `yaml:"find"` // must match once
	Replace string `yaml:"replace"`
}

// Load reads the bugs of those names from a folder, or all that are there.
func Load(dir string, names ...string) (bugs []*Bug, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("%w; run this in a checkout, or name a folder of bugs with --bugs", err)
	}
	var all []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".yaml"); ok {
			all = append(all, name)
		}
	}
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		name, err := fullName(name, all)
		if err != nil {
			return nil, err
		}
		bug, err := read(filepath.Join(dir, name+".yaml"))
		if err != nil {
			return nil, err
		}
		bug.Name = name
		bugs = append(bugs, bug)
	}
	if bugs == nil {
		return nil, fmt.Errorf("there is no bug (*.yaml) in %s", dir)
	}
	return bugs, nil
}

// fullName lets a name go without its target's prefix, where that leaves no doubt.
func fullName(name string, all []string) (string, error) {
	name = text.Spelling(name, all)
	if slices.Contains(all, name) {
		return name, nil
	}
	matches := slices.DeleteFunc(slices.Clone(all), func(full string) bool {
		_, short, _ := strings.Cut(full, "-")
		return !strings.EqualFold(short, name)
	})
	if len(matches) != 1 {
		return "", text.Unknown("bug", name, all)
	}
	return matches[0], nil
}

func read(path string) (*Bug, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	bug := new(Bug)
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	err = decoder.Decode(bug)
	if (err == nil || errors.Is(err, io.EOF)) && (bug.Target == "" || bug.File == "" || bug.Find == "") {
		err = errors.New("a bug needs target, file and find")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %s", path, strings.Join(strings.Fields(err.Error()), " "))
	}
	return bug, nil
}

// Plant returns the bug's source file, under a module's root, with the edit made.
func (b *Bug) Plant(root string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(root, b.File))
	if err != nil {
		return nil, fmt.Errorf("bug %s: %w", b.Name, err)
	}
	source := strings.ReplaceAll(string(data), "\r\n", "\n")
	if n := strings.Count(source, b.Find); n != 1 {
		return nil, fmt.Errorf("bug %s: what it finds must be in %s once, and is there %d times", b.Name, b.File, n)
	}
	return []byte(strings.Replace(source, b.Find, b.Replace, 1)), nil
}
