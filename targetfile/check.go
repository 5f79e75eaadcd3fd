package targetfile

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/yamlfile"
	"github.com/quorumsim/quorumsim/sim"
)

var (
	notInNames = regexp.MustCompile(`[^\pL\pN_.+-]+`)
	// A word names an option, a mark or an action.
	word = regexp.MustCompile(`^[A-Za-z][\w-]*$`)
)

func item(key string, i int) string { return fmt.Sprint(key, ".", i) }

func checkWord(key, what, name string) error {
	if !word.MatchString(name) {
		return yamlfile.Wrong(key, "%.60q cannot name %s; use letters, digits, - and _, and begin with a letter", name, what)
	}
	return nil
}

// check finds the mistakes that show in one key alone.
func (f *File) check() error {
	switch {
	case f.Name == "" || notInNames.MatchString(f.Name):
		return yamlfile.Wrong("name", "%.60q cannot name a target; use letters, digits, - and _", f.Name)
	case f.Node.Go == "":
		return yamlfile.Wrong("node", "the node needs its main package, as in `node: {go: ./server}`")
	case f.Client.Go == "":
		return yamlfile.Wrong("client", "the client needs its main package, as in `client: {go: ./client}`; "+
			"a target without a client program is not supported")
	case f.timeout() < time.Millisecond || f.timeout() > time.Hour:
		return yamlfile.Wrong("timeout", "timeout must be from 1ms to 1h")
	case f.Deadline != 0 && f.Deadline < f.timeout():
		return yamlfile.Wrong("deadline", "deadline must be at least the timeout, %s", sim.FormatDuration(f.timeout()))
	case f.Stagger < 0 || f.Stagger > 10*time.Minute:
		return yamlfile.Wrong("stagger", "stagger must be from 1us to 10m")
	case !f.Date.IsZero() && (f.Date.Year() < firstYear || f.Date.Year() > lastYear):
		return yamlfile.Wrong("date", "date must be in the years %d to %d", firstYear, lastYear)
	}
	return cmp.Or(f.checkNodes(), f.checkPaths(), f.checkRefused(), f.Node.check("node"), f.Client.check("client"))
}

// Go counts nanoseconds from 1970 until 2262, and clock faults need room on both sides.
const firstYear, lastYear = 1980, 2200

func (f *File) checkNodes() error {
	if f.Nodes != nil && len(f.Nodes) == 0 {
		return yamlfile.Wrong("nodes", "nodes is empty: give a number of nodes, or leave it out for 3")
	}
	for i, n := range f.Nodes {
		if n < 1 || n > sim.MaxNodes {
			return yamlfile.Wrong(item("nodes", i), "a cluster has 1 to %d nodes, not %d", sim.MaxNodes, n)
		}
	}
	return nil
}

func (f *File) checkPaths() error {
	for i, pattern := range f.Paths {
		if _, err := path.Match(pattern, ""); err != nil || !isInside(pattern) {
			return yamlfile.Wrong(item("paths", i), "%.60q is not a pattern of files in a node's folder, such as data/*.wal", pattern)
		}
	}
	return nil
}

var systemCall = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

func (f *File) checkRefused() error {
	for i, name := range f.Refuse {
		if !systemCall.MatchString(name) {
			return yamlfile.Wrong(item("refuse", i), "%.60q is not the name of a system call; write a list such as [statx, prctl]", name)
		}
	}
	return nil
}

// isInside reports whether a path leads to something in the folder that it starts from.
func isInside(name string) bool {
	first, _, _ := strings.Cut(path.Clean(name), "/")
	return first != "" && first != "." && first != ".." && !strings.Contains(name, "\x00")
}

func (p *Program) check(key string) error {
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return yamlfile.Wrong(key+".env."+name, "%.60q cannot name a variable; write each as `NAME: value`", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		if !isInside(name) {
			return yamlfile.Wrong(key+".files."+name, "%.60q is not inside the program's folder; write a path such as conf/a.conf", name)
		}
	}
	for i, name := range p.Copy {
		if !isInside(name) {
			return yamlfile.Wrong(item(key+".copy", i), "%.60q is not beside the target file; move it there, or link to it", name)
		}
	}
	return nil
}
