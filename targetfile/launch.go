package targetfile

import (
	"maps"
	"path"
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/machine"
	"github.com/quorumsim/quorumsim/internal/yamlfile"
	"github.com/quorumsim/quorumsim/sim"
)

// A launcher makes the command for each start of a program.
type launcher struct {
	name  string // its argv[0]
	part  Part
	args  []form
	env   map[string]form
	files map[string]form
}

func newLauncher(p keyedProgram, part Part) (*launcher, error) {
	l := &launcher{name: p.key, part: part, env: map[string]form{}, files: map[string]form{}}
	for i, source := range p.Args {
		arg, err := parseForm(item(p.key+".args", i), source)
		if err != nil {
			return nil, err
		}
		l.args = append(l.args, arg)
	}
	for _, name := range slices.Sorted(maps.Keys(p.Env)) {
		variable, err := parseForm(p.key+".env."+name, p.Env[name])
		if err != nil {
			return nil, err
		}
		l.env[name] = variable
	}
	for _, name := range slices.Sorted(maps.Keys(p.Files)) {
		key, clean := p.key+".files."+name, path.Clean(name)
		if _, given := l.files[clean]; given || part.Copies[clean] != nil {
			return nil, yamlfile.Wrong(key, "the file %s is given twice; keep one", clean)
		}
		file, err := parseForm(key, p.Files[name])
		if err != nil {
			return nil, err
		}
		l.files[clean] = file
	}
	return l, nil
}

func (l *launcher) command(with fields) (machine.Command, error) {
	c := machine.Command{Path: l.part.Executable, Args: []string{l.name}, Files: map[string]string{}}
	for _, form := range l.args {
		arg, err := form.fill(with)
		if err != nil {
			return c, err
		}
		if arg != "" {
			c.Args = append(c.Args, arg)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.env)) {
		value, err := l.env[name].fill(with)
		if err != nil {
			return c, err
		}
		c.Env = append(c.Env, name+"="+value)
	}
	for name, contents := range l.part.Copies {
		c.Files[name] = string(contents)
	}
	for _, name := range slices.Sorted(maps.Keys(l.files)) {
		contents, err := l.files[name].fill(with)
		if err != nil {
			return c, err
		}
		c.Files[name] = contents
	}
	return c, nil
}

// rehearse fills in the templates for each place and each value of each option, so that a mistake in a branch shows before any run.
func (l *launcher) rehearse(places []machine.Place, options []option) error {
	defaults := map[string]string{}
	for _, o := range options {
		defaults[o.Name] = o.Default
	}
	for _, place := range places {
		with := fieldsOf(place, options, func(option string) string { return defaults[option] })
		for _, o := range options {
			for _, value := range o.values() {
				with.set(o, value)
				if _, err := l.command(with); err != nil {
					return err
				}
			}
			with.set(o, o.Default)
		}
	}
	return nil
}

// nodePlaces returns those that templates tell apart: the first node, the last, and one that is added later.
func nodePlaces(size int) []machine.Place {
	first := machine.Place{ID: 1, Nodes: size, Members: sim.FirstNodes(size)}
	last, added := first, first
	last.ID, added.Joins = sim.ID(size), true
	return []machine.Place{first, last, added}
}

func clientPlaces(size int) []machine.Place {
	return []machine.Place{{ID: sim.ClientID(1), Nodes: size, Members: sim.FirstNodes(size)}}
}
