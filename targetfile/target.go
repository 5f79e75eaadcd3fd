package targetfile

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/machine"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/yamlfile"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/workload"
)

const (
	usualNodes    = 3
	usualTimeout  = time.Second
	usualDeadline = 100 // time-outs
	// Servers back off for tens of seconds, however short their time-outs are.
	leastDeadline = time.Minute
)

var usualDate = time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)

// Target builds the programs, unless the cache has them, and returns the target. Paths start from the folder dir.
func (f File) Target(dir string) (*scenario.Target, error) {
	t, err := f.Assemble(Parts{})
	if err != nil || t.Unavailable != nil {
		return t, err
	}
	parts, err := f.Build(context.Background(), dir, Building{})
	if err != nil {
		return nil, err
	}
	return f.Assemble(parts)
}

// Assemble returns the target for programs that have been built, which takes no Go and no source.
// With no parts, the target can be described but not run.
func (f File) Assemble(parts Parts) (*scenario.Target, error) {
	t, err := f.assemble(parts)
	return t, f.placed(err)
}

// A system is a file that is ready to be set up for runs.
type system struct {
	file         *File
	options      []option
	rules        []machine.Rule
	excludes     []string
	node, client *launcher
}

func (f *File) assemble(parts Parts) (t *scenario.Target, err error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	s := &system{file: f}
	t = &scenario.Target{
		Name: f.Name, Doc: cmp.Or(strings.Join(strings.Fields(f.Doc), " "), "the program "+f.Node.Go), Setup: s.setup,
		Nodes: scenario.Sizes{Draw: f.sizes()}, Words: f.Words.forCheckers(),
	}
	if err := cmp.Or(s.declare(t), s.prepareLaunchers(parts)); err != nil {
		return nil, err
	}
	t.Unavailable = CheckPlatform(runtime.GOOS, runtime.GOARCH)
	return t, nil
}

// CheckPlatform reports why programs cannot run on a system, if they cannot.
func CheckPlatform(goos, goarch string) error {
	if goos != "linux" || goarch != "amd64" && goarch != "arm64" {
		return fmt.Errorf("whole programs run only on linux/amd64 and linux/arm64, not on %s/%s", goos, goarch)
	}
	return nil
}

func (f *File) sizes() []int {
	if f.Nodes == nil {
		return []int{usualNodes}
	}
	return f.Nodes
}

func (f *File) timeout() time.Duration { return cmp.Or(f.Timeout, usualTimeout) }

// declare fills in what scenarios of the target can speak of.
func (s *system) declare(t *scenario.Target) (err error) {
	f := s.file
	s.options, err = f.options()
	if err != nil {
		return err
	}
	for _, o := range s.options {
		t.Options = append(t.Options, o.Option)
	}
	if err := f.checkActions(); err != nil {
		return err
	}
	if err := f.chooseService(t); err != nil {
		return err
	}
	machine.Declare(t, f.Paths, f.Actions, f.Membership)
	s.rules, err = f.rules(t)
	if err != nil {
		return err
	}
	t.Unreported = machine.Unreported(s.rules)
	s.excludes, err = f.excludes(t)
	return err
}

var requests = []string{"read", "write", "cas", "add_member", "remove_member"}

// checkActions refuses a name that a kind of fault or a request of the client has already.
func (f *File) checkActions() error {
	bare := new(scenario.Target)
	machine.Declare(bare, nil, nil, true)
	for i, name := range f.Actions {
		key := item("actions", i)
		if err := checkWord(key, "an action", name); err != nil {
			return err
		}
		if bare.Kind(name) != nil || slices.Contains(f.Actions[:i], name) || slices.Contains(requests, name) {
			return yamlfile.Wrong(key, "the name %q is taken; give the action another", name)
		}
	}
	return nil
}

func (f *File) chooseService(t *scenario.Target) error {
	var offered []string
	for _, service := range []*workload.Service{workload.LinKV, workload.Registers} {
		if f.Service == "" || strings.EqualFold(f.Service, service.Name) {
			t.Services = []*workload.Service{service}
			return nil
		}
		offered = append(offered, service.Name)
	}
	return yamlfile.Wrong("service", "%w", text.Unknown("service", f.Service, offered))
}

func (f *File) excludes(t *scenario.Target) (excludes []string, err error) {
	vocabulary := plan.Vocabulary{Kinds: t.Faults}
	kinds := vocabulary.KindNames()
	for i, name := range f.Excludes {
		name = text.Spelling(name, kinds)
		if !slices.Contains(kinds, name) {
			return nil, yamlfile.Wrong(item("excludes", i), "%w", text.Unknown("fault", name, kinds))
		}
		excludes = append(excludes, name)
	}
	return excludes, nil
}

func (s *system) prepareLaunchers(parts Parts) (err error) {
	programs, size := s.file.programs(), s.file.sizes()[0]
	s.node, err = newLauncher(programs[0], parts.Node)
	if err != nil {
		return err
	}
	s.client, err = newLauncher(programs[1], parts.Client)
	if err != nil {
		return err
	}
	return cmp.Or(s.node.rehearse(nodePlaces(size), s.options), s.client.rehearse(clientPlaces(size), s.options))
}

func (s *system) setup(c *scenario.Config) (scenario.System, error) {
	f := s.file
	commandOf := func(l *launcher) func(machine.Place) (machine.Command, error) {
		return func(p machine.Place) (machine.Command, error) {
			command, err := l.command(fieldsOf(p, s.options, c.Choice))
			return command, f.placed(err)
		}
	}
	cluster := &machine.Cluster{
		Config: c, Timeout: f.timeout(), Stagger: f.Stagger, Date: cmp.Or(f.Date, usualDate),
		Ext4: strings.EqualFold(c.Choice(filesystem), ext4), Refused: f.Refuse,
		Rules: s.rulesFor(c), Node: commandOf(s.node), Client: commandOf(s.client),
	}
	system, err := cluster.System()
	system.Deadline = cmp.Or(f.Deadline, max(usualDeadline*f.timeout(), leastDeadline))
	system.FormsWithAll = f.FormsWithAll
	system.Excludes = slices.Concat(system.Excludes, s.excludes)
	return system, err
}
