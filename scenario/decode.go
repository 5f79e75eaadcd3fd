package scenario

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

// A decoder fills structs from YAML by their key tags. Unlike the library's own, it takes keys in any letter case,
// suggests the nearest for an unknown one, and remembers the line of each for later errors.
type decoder struct {
	lines   map[string]int // by path, such as "faults.2.node"
	lenient bool           // pass over unknown keys
}

// line returns the line of a path, or of the nearest thing that holds it.
func (d *decoder) line(path string) int {
	path = strings.ToLower(path)
	for d.lines[path] == 0 && path != "" {
		path = path[:max(strings.LastIndexByte(path, '.'), 0)]
	}
	return d.lines[path]
}

func below(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

func (d *decoder) decode(path string, node *yaml.Node, into reflect.Value) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	_, isText := into.Addr().Interface().(encoding.TextUnmarshaler)
	switch kind := into.Kind(); {
	case node.Tag == "!!null":
		return nil
	case into.Type() == reflect.TypeFor[faults.Who]() && node.Kind == yaml.SequenceNode:
		return decodeWho(path, node, into)
	case into.Type() == reflect.TypeFor[[]string]() && node.Kind == yaml.ScalarNode:
		into.Set(reflect.ValueOf([]string{node.Value}))
		return nil
	case kind == reflect.Slice:
		return d.decodeList(path, node, into)
	case kind == reflect.Map, kind == reflect.Struct && !isText:
		return d.decodeMapping(path, node, into)
	case node.Kind != yaml.ScalarNode:
		return wrong(path, "%s takes a single value", lastKey(path))
	}
	if err := decodeScalar(node.Value, into); err != nil {
		return wrong(path, "%s: %w", lastKey(path), err)
	}
	return nil
}

// lastKey names what a path leads to, for an error: "node" for faults.2.node, and "each of the faults" for faults.2.
func lastKey(path string) string {
	if path == "" {
		return "a scenario"
	}
	keys := strings.Split(path, ".")
	last := len(keys) - 1
	if _, err := strconv.Atoi(keys[last]); err == nil && last > 0 {
		return "each of the " + keys[last-1]
	}
	return keys[last]
}

func decodeScalar(value string, into reflect.Value) (err error) {
	switch target := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(value))
	case *time.Duration:
		*target, err = sim.ParseDuration(value)
	case *bool:
		*target, err = parseBool(value)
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

func decodeWho(path string, list *yaml.Node, into reflect.Value) error {
	if len(list.Content) > plan.MaxNames {
		return wrong(path, "%s: %w", lastKey(path), plan.ErrTooManyNames)
	}
	terms := make([]string, len(list.Content))
	for i, item := range list.Content {
		item = cmp.Or(item.Alias, item)
		if item.Kind != yaml.ScalarNode || isBlank(item) {
			return wrong(path, "each item of %s takes one name or role", lastKey(path))
		}
		terms[i] = item.Value
	}
	into.SetString(strings.Join(terms, ","))
	return nil
}

func (d *decoder) decodeList(path string, node *yaml.Node, into reflect.Value) error {
	if node.Kind != yaml.SequenceNode {
		return wrong(path, "%s takes a list, with each item after a dash", lastKey(path))
	}
	into.Set(reflect.MakeSlice(into.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		place := below(path, strconv.Itoa(i))
		d.lines[place] = item.Line
		if err := d.decode(place, item, into.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) decodeMapping(path string, node *yaml.Node, into reflect.Value) error {
	if node.Kind != yaml.MappingNode {
		return wrong(path, "%s takes keys with values, each written as `key: value`", lastKey(path))
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := strings.ToLower(pair[0].Value), cmp.Or(pair[1].Alias, pair[1])
		place := below(path, key)
		d.lines[place] = pair[0].Line
		if seen[key] {
			return wrong(place, "%.60q is given twice", key)
		}
		seen[key] = true
		decodeEntry := d.decodeField
		if into.Kind() == reflect.Map {
			decodeEntry = d.decodeSetting
		}
		if err := decodeEntry(place, key, value, into); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) decodeSetting(place, key string, value *yaml.Node, into reflect.Value) error {
	var setting string
	if err := d.decode(place, value, reflect.ValueOf(&setting).Elem()); err != nil {
		return err
	}
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	into.SetMapIndex(reflect.ValueOf(key), reflect.ValueOf(setting))
	return nil
}

func (d *decoder) decodeField(place, key string, value *yaml.Node, into reflect.Value) error {
	i, err := fieldFor(into.Type(), key, value)
	if err != nil && d.lenient {
		return nil
	}
	if err != nil {
		return keyError{place, err}
	}
	if err := d.decode(place, value, into.Field(i)); err != nil {
		return err
	}
	if err := keepZero(into.Type().Field(i), value, into.Field(i)); err != nil {
		return keyError{place, err}
	}
	return nil
}

// fieldFor returns the field with a key. Where a count and a list share one, the value's shape decides.
func fieldFor(of reflect.Type, key string, value *yaml.Node) (field int, err error) {
	field = -1
	var keys []string
	for i := range of.NumField() {
		name, _ := keyOf(of.Field(i))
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
			if inner, _ := keyOf(section.Field(j)); inner == key && key != "" {
				outer, _ := keyOf(in.Field(i))
				return fmt.Errorf("the key %q belongs under %s", key, outer)
			}
		}
	}
	return text.Unknown("key", key, keys)
}

func keyOf(field reflect.StructField) (key, flag string) {
	key, flag, _ = strings.Cut(field.Tag.Get("key"), ",")
	return key, flag
}
