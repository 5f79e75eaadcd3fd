package targetfile

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/machine"
	"github.com/quorumsim/quorumsim/internal/yamlfile"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// fields are what a template reads, by name. Their types are the template's business.
type fields map[string]any

// fieldOf returns an option's name as a template can spell it.
func fieldOf(option string) string { return strings.ReplaceAll(option, "-", "_") }

// fieldsOf returns the fields for one program, given the value of each option.
func fieldsOf(p machine.Place, options []option, valueOf func(option string) string) fields {
	all := fields{
		"Name": p.ID.String(), "Number": int(p.ID), "Joins": p.Joins,
		"Nodes": namesOf(sim.FirstNodes(p.Nodes)), "Members": namesOf(p.Members),
	}
	if p.ID.IsClient() {
		all["Number"] = p.ID.Client()
	}
	for _, o := range options {
		all.set(o, valueOf(o.Name))
	}
	return all
}

// set takes a value that has been validated, in any of its spellings.
func (f fields) set(o option, value string) {
	value, _ = o.Parse(value)
	field := fieldOf(o.Name)
	switch o.valueType {
	case scenario.Bool:
		f[field] = value == "true"
	case scenario.Int:
		f[field], _ = strconv.Atoi(value)
	case scenario.Duration:
		f[field], _ = sim.ParseDuration(value)
	default:
		f[field] = value
	}
	f[strings.ToLower(field)] = f[field]
}

// names are those of some nodes. They print with commas between them.
type names []string

func (n names) String() string { return strings.Join(n, ",") }

func namesOf(nodes sim.NodeSet) (all names) {
	for id := range nodes.All() {
		all = append(all, id.String())
	}
	return all
}

var functions = template.FuncMap{
	// each fills in a pattern for each node: %s is its name, and %d its number.
	"each": func(nodes names, pattern string) (filled names) {
		for _, name := range nodes {
			filled = append(filled, strings.NewReplacer("%s", name, "%d", strings.TrimPrefix(name, "n")).Replace(pattern))
		}
		return filled
	},
	"join": func(separator string, items names) string { return strings.Join(items, separator) },
	"without": func(name string, nodes names) names {
		return slices.DeleteFunc(slices.Clone(nodes), func(other string) bool { return other == name })
	},
}

// A form is a template, with the path of its key.
type form struct {
	key      string
	template *template.Template
}

func parseForm(key, source string) (form, error) {
	t, err := template.New("").Funcs(functions).Option("missingkey=error").Parse(source)
	if err != nil {
		return form{}, explain(key, err, nil)
	}
	return form{key, t}, nil
}

func (f form) fill(with fields) (string, error) {
	var filled strings.Builder
	if err := f.template.Execute(&filled, with); err != nil {
		return "", explain(f.key, err, with)
	}
	return filled.String(), nil
}

var (
	templateError = regexp.MustCompile(`(?s)^template: :(\d+):(?:\d+:)? (?:executing "" )?(.*)`)
	missingField  = regexp.MustCompile(`map has no entry for key "(.*)"`)
)

// explain turns an error of package template into a mistake of the file.
func explain(key string, err error, known fields) error {
	line, message := 0, err.Error()
	if found := templateError.FindStringSubmatch(message); found != nil {
		line, _ = strconv.Atoi(found[1])
		message = found[2]
	}
	switch missing := missingField.FindStringSubmatch(message); {
	case missing != nil:
		message = text.Unknown("field", missing[1], slices.Sorted(maps.Keys(known))).Error()
	case strings.Contains(message, "'-'"):
		message += "; write the - in an option's name as _"
	case strings.HasSuffix(message, "not defined"):
		message += fmt.Sprintf("; a field begins with a dot, and the functions are Go's and %s",
			strings.Join(slices.Sorted(maps.Keys(functions)), ", "))
	}
	return yamlfile.WrongInText(key, line, "in the template: %s", message)
}
