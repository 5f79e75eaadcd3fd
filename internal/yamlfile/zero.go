package yamlfile

import (
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/quorumsim/quorumsim/sim"
)

// In Go, a field that is zero is left out. In a file, a zero or an empty list is something that a person wrote,
// and is never read as left out where that means something else. Each such field has one of two tags:
//
//	key:"NAME,explicit"  a zero is kept, as [sim.Never] or [sim.Instant]
//	zero:"REASON"        a zero makes no sense, and is refused with the reason

// keepZero keeps or refuses a value that was written, and has left its field zero.
func keepZero(field reflect.StructField, written *yaml.Node, value reflect.Value) error {
	key, flag := KeyOf(field)
	reason, refused := field.Tag.Lookup("zero")
	if !value.IsZero() && (value.Kind() != reflect.String || strings.Trim(value.String(), ", ") != "") {
		return nil
	}
	switch {
	case refused && isBlank(written):
		return fmt.Errorf("%s is empty: %s", key, reason)
	case refused:
		return fmt.Errorf("%s cannot be %.40s: %s", key, written.Value, reason)
	case flag != "explicit":
	case isBlank(written):
		return fmt.Errorf("%s is empty: give it a value, or leave it out", key)
	case value.Type() == reflect.TypeFor[sim.Range]():
		value.Set(reflect.ValueOf(sim.Instant))
	default:
		value.Set(reflect.ValueOf(sim.Never))
	}
	return nil
}

// isBlank reports whether a value that has decoded to nothing was written as nothing, or as an empty list.
func isBlank(node *yaml.Node) bool {
	return node.Tag == "!!null" || strings.Trim(node.Value, ", ") == ""
}
