package targetfile

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/yamlfile"
	"github.com/quorumsim/quorumsim/scenario"
)

const (
	filesystem = "filesystem"
	posix      = "posix"
	ext4       = "ext4"
)

// takenNames have another meaning in a template, or among what a scenario pins.
var takenNames = []string{
	"name", "number", "members", "joins", filesystem,
	scenario.PinnedNodes, scenario.PinnedByzantine, scenario.PinnedClients, scenario.PinnedFaults,
}

// An option is a target's, with the type that it has in templates. That can be a number even if only some are taken.
type option struct {
	scenario.Option
	valueType scenario.OptionType
}

// options returns the file's own options by name, and then the one that every target file has.
func (f *File) options() ([]option, error) {
	var options []option
	taken := slices.Clone(takenNames)
	for _, name := range slices.Sorted(maps.Keys(f.Options)) {
		field := strings.ToLower(fieldOf(name))
		if slices.Contains(taken, field) {
			return nil, yamlfile.Wrong("options."+name, "the name %q is taken; give the option another", name)
		}
		taken = append(taken, field)
		o, err := f.Options[name].declare(name)
		if err != nil {
			return nil, err
		}
		options = append(options, o)
	}
	systems := []string{posix, ext4}
	system := text.Spelling(cmp.Or(f.Filesystem, posix), systems)
	if !slices.Contains(systems, system) {
		return nil, yamlfile.Wrong(filesystem, "%w", text.Unknown(filesystem, system, systems))
	}
	return append(options, option{Option: scenario.Option{
		Name: filesystem, Default: system, Choices: systems,
		Doc: "what a power failure keeps: only what POSIX promises, or also what ext4's order of writes gives",
	}}), nil
}

func (o Option) declare(name string) (option, error) {
	key := "options." + name
	if err := checkWord(key, "an option", name); err != nil {
		return option{}, err
	}
	values := slices.Concat(o.Draw, o.Choices)
	if o.Default != "" {
		values = slices.Insert(values, 0, o.Default)
	}
	if len(values) == 0 {
		return option{}, yamlfile.Wrong(key, "the option %s needs a default, or a list of values", name)
	}
	parser := parserFor(values)
	declared := option{parser, parser.Type}
	declared.Name, declared.Doc = name, cmp.Or(o.Doc, "set by the target file")
	declared.Default, declared.Draw = respell(parser, values[:1])[0], respell(parser, o.Draw)
	if len(o.Choices) > 0 {
		declared.Type, declared.Choices = scenario.Choice, respell(parser, o.Choices)
	}
	for _, value := range respell(parser, values) {
		if len(o.Choices) > 0 && !slices.Contains(declared.Choices, value) {
			return option{}, yamlfile.Wrong(key, "the option %s has the value %.40q, which is not among its choices; add it there",
				name, value)
		}
	}
	if declared.valueType == scenario.Bool {
		declared.Type, declared.Choices = boolOrOnly(declared.Choices)
	}
	if slices.Equal(declared.Draw, []string{declared.Default}) {
		declared.Draw = nil
	}
	return declared, nil
}

// boolOrOnly lets a truth value keep all its spellings, unless its choices leave only one of the two.
func boolOrOnly(choices []string) (scenario.OptionType, []string) {
	if len(choices) == 1 {
		return scenario.Choice, choices
	}
	return scenario.Bool, nil
}

// parserFor returns an option of the narrowest type that takes some values.
func parserFor(values []string) scenario.Option {
	candidates := []scenario.Option{
		{Type: scenario.Bool},
		{Type: scenario.Int, Max: math.MaxInt},
		{Type: scenario.Int, Min: math.MinInt, Max: math.MaxInt},
		{Type: scenario.Duration},
	}
	for _, candidate := range candidates {
		refuses := func(value string) bool {
			_, err := candidate.Parse(value)
			return err != nil || value == "" || isWordOrCode(value)
		}
		if !slices.ContainsFunc(values, refuses) {
			return candidate
		}
	}
	choices := slices.Clone(values)
	slices.Sort(choices)
	return scenario.Option{Type: scenario.Choice, Choices: slices.Compact(choices)}
}

// isWordOrCode recognises what would parse, and then reach the program in another spelling: off as false, and 0600 as 600.
func isWordOrCode(value string) bool {
	n, err := strconv.Atoi(value)
	return slices.Contains([]string{"yes", "no", "on", "off"}, strings.ToLower(value)) || err == nil && strconv.Itoa(n) != value
}

// respell gives values their usual spelling.
func respell(parser scenario.Option, values []string) (usual []string) {
	for _, value := range values {
		spelt, _ := parser.Parse(value) // The parser was chosen to take them.
		usual = append(usual, spelt)
	}
	return usual
}

// values returns all that the file mentions, and both truth values.
func (o option) values() []string {
	if o.Type == scenario.Bool {
		return []string{"true", "false"}
	}
	return slices.Concat([]string{o.Default}, o.Draw, o.Choices)
}
