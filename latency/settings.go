package latency

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A setting is a field of a Setup, by the name that flags and sweeps give it.
type setting struct {
	name string
	set  func(s *Setup, value string) error
}

var settings = []setting{
	{"nodes", func(s *Setup, v string) error { return setCount(&s.Nodes, v, 1) }},
	{"down", func(s *Setup, v string) error { return setCount(&s.Down, v, 1) }},
	{"byzantine", func(s *Setup, v string) error { return setCount(&s.Byzantine, v, 0) }},
	{"faults", func(s *Setup, v string) error {
		return setWord(&s.Fault, "way to take the leader away", v, Crash, Isolate, Pause, Silent, Equivocate)
	}},
	{"until", func(s *Setup, v string) error { return setWord(&s.Until, "end", v, Leader, Served) }},
	{"network", setNetwork},
	{"delay", setNetwork},
	{"sync", func(s *Setup, v string) error { return s.Sync.UnmarshalText([]byte(v)) }},
	{"loss", func(s *Setup, v string) error { return s.Loss.UnmarshalText([]byte(v)) }},
	{"limit", setLimit},
}

func settingNames() (names []string) {
	for _, s := range settings {
		names = append(names, s.name)
	}
	return names
}

// set sets a field from text, by the name of its setting.
func (s *Setup) set(name, value string) error {
	i := slices.IndexFunc(settings, func(field setting) bool { return strings.EqualFold(field.name, name) })
	if i < 0 {
		return text.Unknown("setting", name, settingNames())
	}
	if err := settings[i].set(s, strings.TrimSpace(value)); err != nil {
		return fmt.Errorf("%s: %w", settings[i].name, err)
	}
	return nil
}

// setOptionOrSetting sets the target's option of that name or, if it has none, the setting.
func (s *Setup) setOptionOrSetting(t *scenario.Target, name, value string) error {
	if hasOption(t, name) {
		return s.setOption(t, name, value)
	}
	valid := settingNames()
	if slices.Contains(valid, name) {
		return s.set(name, value)
	}
	for _, o := range t.Options {
		valid = append(valid, o.Name)
	}
	return text.Unknown("setting or "+t.Name+" option", name, valid)
}

func setCount(field *int, value string, least int) error {
	count, err := strconv.Atoi(value)
	if err != nil || count < least || count > sim.MaxNodes {
		return fmt.Errorf("%.40q is not a whole number from %d to %d", value, least, sim.MaxNodes)
	}
	*field = count
	return nil
}

func setWord[W ~string](field *W, what, value string, words ...W) error {
	word := W(strings.ToLower(value))
	if slices.Contains(words, word) {
		*field = word
		return nil
	}
	valid := make([]string, len(words))
	for i, word := range words {
		valid[i] = string(word)
	}
	return text.Unknown(what, value, valid)
}

func setNetwork(s *Setup, value string) error {
	err := s.Network.UnmarshalText([]byte(value))
	if err == nil && s.Network.Max == 0 {
		return errors.New("a message must take some time, such as 1us")
	}
	return err
}

func setLimit(s *Setup, value string) (err error) {
	s.Limit, err = sim.ParseDuration(value)
	if err == nil && s.Limit == 0 {
		return errors.New("it must be above zero")
	}
	return err
}
