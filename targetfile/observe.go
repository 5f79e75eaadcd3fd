package targetfile

import (
	"regexp"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/machine"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/yamlfile"
	"github.com/quorumsim/quorumsim/scenario"
)

const (
	// A word that is this few letters from a meaning is taken for a slip. As a mark, it would silently check nothing.
	nearMiss = 2
	// mostGroups is how many arguments a mark has.
	mostGroups = 3
)

// rules returns the rules for the log, and declares their marks.
func (f *File) rules(t *scenario.Target) ([]machine.Rule, error) {
	var rules []machine.Rule
	for i, r := range f.Observe {
		key := item("observe", i)
		if r.Log == "" || r.Is == "" {
			return nil, yamlfile.Wrong(key, "a rule needs log and is, as in {log: 'became leader at term (\\d+)', is: leads}")
		}
		log, err := regexp.Compile(r.Log)
		if err != nil {
			reason := strings.TrimPrefix(err.Error(), "error parsing regexp: ")
			return nil, yamlfile.Wrong(key+".log", "log is a regular expression: %s", reason)
		}
		isSwitch := func(o scenario.Option) bool { return o.Name == r.If && o.Type == scenario.Bool }
		if r.If != "" && !slices.ContainsFunc(t.Options, isSwitch) {
			return nil, yamlfile.Wrong(key+".if", "if names an option that is true or false, and %.40q is none", r.If)
		}
		r.Is = strings.ToLower(r.Is)
		meant := slices.IndexFunc(machine.Meanings, func(m machine.Meaning) bool { return m.Name == r.Is })
		if meant >= 0 {
			err = r.checkMeaning(key, machine.Meanings[meant], log.NumSubexp())
		} else {
			err = r.declareMark(key, t, log.NumSubexp())
		}
		if err != nil {
			return nil, err
		}
		rules = append(rules, machine.Rule{Log: log, Is: r.Is})
	}
	return rules, nil
}

// rulesFor returns the rules that hold under a run's options.
func (s *system) rulesFor(c *scenario.Config) (rules []machine.Rule) {
	for i, r := range s.file.Observe {
		if r.If == "" || c.Bool(r.If) {
			rules = append(rules, s.rules[i])
		}
	}
	return rules
}

const groupHint = "write (?:...) for a group that is not to count"

func (r Rule) checkMeaning(key string, m machine.Meaning, groups int) error {
	switch {
	case r.Text != "":
		return yamlfile.Wrong(key+".text", "text is for a mark, and stories have their own words for %s; leave it out", m.Name)
	case groups != m.Groups:
		return yamlfile.Wrong(key+".log", "%s takes %s, and log has %d (%s); %s",
			m.Name, text.Count(m.Groups, "group"), groups, m.Doc, groupHint)
	}
	return nil
}

func (r Rule) declareMark(key string, t *scenario.Target, groups int) error {
	if err := checkMarkName(key+".is", r.Is); err != nil {
		return err
	}
	switch placeholders := len(placeholder.FindAllString(r.Text, -1)); {
	case groups > mostGroups:
		return yamlfile.Wrong(key+".log", "a mark takes at most %d groups, and log has %d; %s", mostGroups, groups, groupHint)
	case r.Text != "" && placeholders != groups:
		return yamlfile.Wrong(key+".text", "text has %s, and log has %s; give each group one of {n}, {node}, {epoch} and {index}",
			text.Count(placeholders, "placeholder"), text.Count(groups, "group"))
	}
	i := slices.IndexFunc(t.Marks, func(m scenario.Mark) bool { return m.Name == r.Is })
	switch {
	case i < 0:
		t.Marks = append(t.Marks, scenario.Mark{Name: r.Is, Text: r.Text})
	case t.Marks[i].Text == "":
		t.Marks[i].Text = r.Text
	case r.Text != "" && r.Text != t.Marks[i].Text:
		return yamlfile.Wrong(key+".text", "the mark %s has another text already; give this one another name", r.Is)
	}
	return nil
}

var placeholder = regexp.MustCompile(`\{(node|nodes|epoch|index|digest|n)\}`)

func checkMarkName(key, name string) error {
	for _, m := range machine.Meanings {
		if text.Distance(text.Clip(name, 100), m.Name) <= nearMiss {
			return yamlfile.Wrong(key, "unknown meaning %q; did you mean %q? A mark needs a name that is less like it", name, m.Name)
		}
	}
	for kind := trace.Enters; kind < trace.Kinds; kind++ {
		if kind.String() == name {
			return yamlfile.Wrong(key, "%q is a trigger of the simulator's own; give the mark another name", name)
		}
	}
	return checkWord(key, "a mark", name)
}
