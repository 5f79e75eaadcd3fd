package gotool

import (
	"regexp"
	"slices"
	"strings"
)

// Flags are the words of GOFLAGS, each of the form -name or -name=value.
type Flags []string

// The go command lets quotes surround a whole word, and knows no escapes.
var flagWord = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)

func splitFlags(variable string) (flags Flags) {
	for _, match := range flagWord.FindAllStringSubmatch(variable, -1) {
		flags = append(flags, match[1]+match[2]+match[3])
	}
	return flags
}

// FlagName returns the name of the flag that an argument sets, or nothing if it is not a flag.
func FlagName(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	if !strings.HasPrefix(name, "-") {
		return ""
	}
	return strings.TrimLeft(name, "-")
}

// Value returns what a flag is set to last.
func (f Flags) Value(name string) (value string) {
	for _, flag := range f {
		if FlagName(flag) == name {
			_, value, _ = strings.Cut(flag, "=")
		}
	}
	return value
}

// Without returns the flags but for those of some names.
func (f Flags) Without(names ...string) Flags {
	return slices.DeleteFunc(slices.Clone(f), func(flag string) bool { return slices.Contains(names, FlagName(flag)) })
}

// Set returns the flags with a new value for one of them.
func (f Flags) Set(name, value string) Flags { return append(f.Without(name), "-"+name+"="+value) }

// Variable returns GOFLAGS=VALUE. The value is never empty, for then the flags of `go env -w` would come back.
func (f Flags) Variable() string {
	variable := "GOFLAGS= "
	for _, flag := range f {
		quote := `"`
		if strings.Contains(flag, quote) {
			quote = "'"
		}
		variable += quote + flag + quote + " "
	}
	return variable
}
