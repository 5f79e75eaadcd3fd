package scenario

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/yamlfile"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Marshal returns a scenario as its file holds it. A key is left out only where both its value and its default are zero.
func Marshal(t *Target, s *Scenario) []byte {
	root := encodeStruct(reflect.ValueOf(*s), reflect.ValueOf(*New(t)))
	root.Style = 0
	var file bytes.Buffer
	encoder := yaml.NewEncoder(&file)
	encoder.SetIndent(2)
	must(0, encoder.Encode(root))
	return file.Bytes()
}

func scalar(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: value} }

// encode writes each value on one line, unless it holds a list of faults, operations or links.
func encode(value, usual reflect.Value) *yaml.Node {
	switch v := value.Interface().(type) {
	case time.Duration:
		return scalar(sim.FormatDuration(v))
	case faults.Who:
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for term := range v.Terms() {
			list.Content = append(list.Content, scalar(string(term)))
		}
		if len(list.Content) == 1 {
			return list.Content[0]
		}
		return list
	case []string:
		list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
		for _, name := range v {
			list.Content = append(list.Content, scalar(name))
		}
		return list
	case string:
		node := scalar(v)
		node.Tag = "!!str"
		if strings.ContainsAny(v, ";\n") {
			node.Style = yaml.DoubleQuotedStyle
		}
		return node
	case map[string]string:
		mapping := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
		for _, key := range slices.Sorted(maps.Keys(v)) {
			mapping.Content = append(mapping.Content, scalar(key), scalar(v[key]))
		}
		return mapping
	case fmt.Stringer:
		if _, isOp := v.(workload.Op); !isOp {
			return scalar(v.String())
		}
	}
	switch value.Kind() {
	case reflect.Struct:
		return encodeStruct(value, usual)
	case reflect.Slice:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value.Seq2() {
			list.Content = append(list.Content, encode(item, reflect.Zero(item.Type())))
		}
		return list
	}
	return scalar(fmt.Sprint(value.Interface()))
}

func encodeStruct(value, usual reflect.Value) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode, Style: yaml.FlowStyle}
	clients, _ := value.Interface().(workload.Config)
	for i := range value.NumField() {
		key, flag := yamlfile.KeyOf(value.Type().Field(i))
		field := value.Field(i)
		switch {
		case flag == "drawn" && clients.List != nil: // It says how to draw operations, and these are listed.
			continue
		case flag != "always" && saysNothing(key, field) && usual.Field(i).IsZero():
			continue
		}
		node := encode(field, usual.Field(i))
		if node.Kind == yaml.SequenceNode && node.Style == 0 && len(node.Content) > 0 {
			mapping.Style = 0
		}
		mapping.Content = append(mapping.Content, scalar(key), node)
	}
	return mapping
}

// saysNothing reports whether a field is zero or empty. An empty list of operations does say something: draw none.
func saysNothing(key string, field reflect.Value) bool {
	if kind := field.Kind(); kind == reflect.Map || kind == reflect.Slice && key != "operations" {
		return field.Len() == 0
	}
	return field.IsZero()
}
