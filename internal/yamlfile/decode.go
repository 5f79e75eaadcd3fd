package yamlfile

import (
	"cmp"
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/sim"
)

// A spot is what is being decoded.
type spot struct {
	path string // such as "faults.2.node"
	name string // for an error: "node" for that, and "each of the faults" for faults.2
	flag string // of its field
}

func (s spot) below(key, name string) spot {
	return spot{path: strings.TrimPrefix(s.path+"."+key, "."), name: name}
}

func (s spot) takes(what string) error { return Wrong(s.path, "%s takes %s", s.name, what) }

func (d *Document) note(at spot, line int, value *yaml.Node) {
	p := place{line: line}
	if value.Style&yaml.LiteralStyle != 0 {
		p.block = value.Line
	}
	d.places[at.path] = p
}

func (d *Document) decode(at spot, node *yaml.Node, into reflect.Value) error {
	node = cmp.Or(node.Alias, node)
	switch {
	case node.Tag == "!!null":
		return nil
	case into.Type() == reflect.TypeFor[faults.Who]() && node.Kind == yaml.SequenceNode:
		return decodeWho(at, node, into)
	case into.Kind() == reflect.Slice:
		return d.decodeList(at, node, into)
	case hasKeys(into.Type()):
		return d.decodeMapping(at, node, into)
	case node.Kind != yaml.ScalarNode:
		return at.takes("a single value")
	}
	if err := decodeScalar(node.Value, into); err != nil {
		return Wrong(at.path, "%s: %w", at.name, err)
	}
	return nil
}

func hasKeys(t reflect.Type) bool {
	isText := reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
	return t.Kind() == reflect.Map || t.Kind() == reflect.Struct && !isText
}

func decodeScalar(value string, into reflect.Value) (err error) {
	switch target := into.Addr().Interface().(type) {
	case *time.Time:
		*target, err = parseDate(value)
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(value))
	case *time.Duration:
		*target, err = sim.ParseDuration(value)
	case *bool:
		*target, err = ParseBool(value)
	case *int, *uint64:
		n, err := strconv.ParseUint(strings.ReplaceAll(value, "_", ""), 10, 62)
		if err != nil {
			return fmt.Errorf("%.40q is not a whole number from 0 up", value)
		}
		into.Set(reflect.ValueOf(n).Convert(into.Type()))
	default:
		into.SetString(value)
	}
	return err
}

func parseDate(value string) (time.Time, error) {
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339} {
		if date, err := time.Parse(layout, value); err == nil {
			return date.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%.40q is not a date such as 2030-01-31 or 2030-01-31T12:00:00Z", value)
}

// ParseBool takes the usual words for true and false.
func ParseBool(value string) (bool, error) {
	switch strings.ToLower(value) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, fmt.Errorf("%.40q is not true or false", value)
}

func decodeWho(at spot, list *yaml.Node, into reflect.Value) error {
	if len(list.Content) > plan.MaxNames {
		return Wrong(at.path, "%s: %w", at.name, plan.ErrTooManyNames)
	}
	terms := make([]string, len(list.Content))
	for i, item := range list.Content {
		item = cmp.Or(item.Alias, item)
		if item.Kind != yaml.ScalarNode || isBlank(item) {
			return Wrong(at.path, "each item of %s takes one name or role", at.name)
		}
		terms[i] = item.Value
	}
	into.SetString(strings.Join(terms, ","))
	return nil
}

func (d *Document) decodeList(at spot, node *yaml.Node, into reflect.Value) error {
	items, name := node.Content, "each of the "+at.name
	switch {
	case node.Kind == yaml.ScalarNode && at.flag != "list" && into.Type().Elem().Kind() != reflect.Struct:
		items, name = []*yaml.Node{node}, at.name
	case node.Kind != yaml.SequenceNode:
		return at.takes("a list, with each item after a dash")
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		inner := at.below(strconv.Itoa(i), name)
		d.note(inner, item.Line, item)
		if err := d.decode(inner, item, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d *Document) decodeMapping(at spot, node *yaml.Node, into reflect.Value) error {
	if node.Kind != yaml.MappingNode {
		return d.decodeShort(at, node, into)
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0].Value, cmp.Or(pair[1].Alias, pair[1])
		if at.flag != "exact" {
			key = strings.ToLower(key)
		}
		inner := at.below(key, key)
		d.note(inner, pair[0].Line, value)
		if seen[key] {
			return Wrong(inner.path, "%.60q is given twice", key)
		}
		seen[key] = true
		decodeEntry := d.decodeField
		if into.Kind() == reflect.Map {
			decodeEntry = d.decodeSetting
		}
		if err := decodeEntry(inner, value, into); err != nil {
			return err
		}
	}
	return nil
}

// decodeShort decodes what is written in place of keys with values.
func (d *Document) decodeShort(at spot, node *yaml.Node, into reflect.Value) error {
	for i := 0; into.Kind() == reflect.Struct && i < into.NumField(); i++ {
		if _, flag := KeyOf(into.Type().Field(i)); flag == "short" {
			return d.decode(at, node, into.Field(i))
		}
	}
	return at.takes("keys with values, each written as `key: value`")
}

func (d *Document) decodeSetting(at spot, value *yaml.Node, into reflect.Value) error {
	setting := reflect.New(into.Type().Elem()).Elem()
	if err := d.decode(at, value, setting); err != nil {
		return err
	}
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	into.SetMapIndex(reflect.ValueOf(at.name), setting)
	return nil
}

func (d *Document) decodeField(at spot, value *yaml.Node, into reflect.Value) error {
	i, err := fieldFor(into.Type(), at.name, value)
	if err != nil && d.lenient {
		return nil
	}
	if err != nil {
		return Wrong(at.path, "%w", err)
	}
	_, at.flag = KeyOf(into.Type().Field(i))
	if err := d.decode(at, value, into.Field(i)); err != nil {
		return err
	}
	if err := keepZero(into.Type().Field(i), value, into.Field(i)); err != nil {
		return Wrong(at.path, "%w", err)
	}
	return nil
}

// fieldFor returns the field with a key. Where a count and a list share one, the value's shape decides.
func fieldFor(of reflect.Type, key string, value *yaml.Node) (field int, err error) {
	field = -1
	var keys []string
	for i := range of.NumField() {
		name, _ := KeyOf(of.Field(i))
		if name == "" {
			continue
		}
		if name == key && (field < 0 || value.Kind != yaml.ScalarNode) {
			field = i
		}
		keys = append(keys, name)
	}
	if field < 0 {
		return 0, unknownKey(of, key, slices.Compact(keys))
	}
	return field, nil
}

// unknownKey tells a key that is misspelt from one that is in the wrong place, or that YAML made of something else.
func unknownKey(in reflect.Type, key string, keys []string) error {
	if strings.Contains(key, ":") {
		return fmt.Errorf("unknown key %.60q; a space must follow the colon", key)
	}
	if id, _ := faults.Who(key).Split(); id != 0 {
		return fmt.Errorf("unknown key %.60q; several nodes go in brackets, as in [n1, n2]", key)
	}
	for i := range in.NumField() {
		section := in.Field(i).Type
		for j := 0; section.Kind() == reflect.Struct && j < section.NumField(); j++ {
			if inner, _ := KeyOf(section.Field(j)); inner == key && key != "" {
				outer, _ := KeyOf(in.Field(i))
				return fmt.Errorf("the key %q belongs under %s", key, outer)
			}
		}
	}
	return text.Unknown("key", key, keys)
}

// KeyOf returns the two parts of a field's tag.
func KeyOf(field reflect.StructField) (key, flag string) {
	key, flag, _ = strings.Cut(field.Tag.Get("key"), ",")
	return key, flag
}
