package text

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// The fields of a structured log that tell most, in order, and those that a reader of a story has no use for.
var (
	leadingFields = []string{"level", "@level", "msg", "message", "@message", "error", "err"}
	routineFields = []string{"ts", "time", "timestamp", "@timestamp", "caller", "logger", "stacktrace"}
)

// LogLine returns a line of a log with its message first, if it is a JSON object, so that cutting it short loses least.
func LogLine(line string) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal([]byte(line), &fields) != nil || len(fields) == 0 {
		return line
	}
	var leading, rest []string
	for _, name := range leadingFields {
		var words string
		if json.Unmarshal(fields[name], &words) == nil {
			leading = append(leading, words)
			delete(fields, name)
		}
	}
	if leading == nil {
		return line
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(routineFields, name) {
			rest = append(rest, " "+name+"="+string(fields[name]))
		}
	}
	return strings.Join(leading, ": ") + strings.Join(rest, "")
}
