package jepsen

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

const (
	typeWord      = `(?:invoke|ok|fail|info)`
	operationWord = `(?i:read|write|cas|get|put|append|txn|acquire|release)\b`
	gap           = `[^\w\[{(]` // what may stand between the words of an entry
)

var (
	// logger matches what Jepsen's log puts before an entry. Its history.txt puts nothing.
	logger = regexp.MustCompile(`(?i)\bjepsen\.(?:util|print)\b(?:[\s:-]*\s|:)?`)

	// damagedStart matches a message that starts with a process and goes on with any other part of an entry.
	damagedStart = regexp.MustCompile(`^[+-]?\d+(?:` + gap + `*(?::[a-zA-Z]|(?:` + typeWord + `|INVOKE|OK|FAIL)\b)|` +
		`\s+(?:\S+\s+)?:?` + operationWord + `)`)
	// strayEntry matches a type and an operation anywhere. A log's own level INFO is no type.
	strayEntry = regexp.MustCompile(`(?:(?:^|\d)` + gap + `*` + typeWord + `|:(?i:` + typeWord + `))` + gap + `+` + operationWord)
	// mapEntry matches an entry of EDN or JSON.
	mapEntry = regexp.MustCompile(`(?i)^\[?(?:#[\w.]+ ?)?\{[^{}]*[:"]type\W+` + typeWord + `\b`)
	// secondEntry matches a whole entry within a line.
	secondEntry = regexp.MustCompile(`\d\s+:` + typeWord + `\s+:` + operationWord)
)

// scanLog reads lines of the form "PROCESS :TYPE :F VALUE [ERROR]". It passes over
// a log's other lines, but refuses one that may have been meant as an entry.
func (s *scanner) scanLog() error {
	for s.more() {
		s.advance(s.pos)
		indented := s.pos > 0 && (s.src[s.pos-1] == ' ' || s.src[s.pos-1] == '\t')
		line := firstLine(s.src[s.pos:])
		s.pos += len(line)
		message := withoutLogger(line)
		var err error
		switch {
		case startsEntry(message):
			err = s.scanLine(message)
		case resemblesEntry(message, indented):
			err = notAnEntry(message)
		case s.pos == len(s.src) && s.line > 1:
			err = errors.New("the last line is neither an entry nor finished; was the file cut off?")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func withoutLogger(line string) string {
	if startsEntry(line) {
		return line
	}
	at := logger.FindStringIndex(line)
	if at == nil {
		return line
	}
	return line[at[1]:]
}

// startsEntry reports whether text starts with a process and then a keyword.
func startsEntry(text string) bool {
	end := strings.IndexAny(text, " \t")
	if end <= 0 {
		return false
	}
	process := text[:end]
	isProcess := process == ":nemesis" || allDigits(strings.TrimPrefix(process, "-"))
	return isProcess && strings.HasPrefix(strings.TrimLeft(text[end:], " \t"), ":")
}

func resemblesEntry(message string, indented bool) bool {
	if damagedStart.MatchString(message) || strayEntry.MatchString(message) {
		return true
	}
	// The analysis at the end of a log quotes operations and lists numbers, but indents them.
	return !indented && (mapEntry.MatchString(message) || allDigits(strings.TrimSpace(message)))
}

func notAnEntry(message string) error {
	const form = "PROCESS :TYPE :F VALUE with an integer as process"
	return fmt.Errorf("this line looks like an operation, but is not %s: %s", form, excerpt(message))
}

func (s *scanner) scanLine(line string) error {
	p := parser{src: line}
	e := &s.entry
	*e = entry{}
	fields := []*value{&e.process, &e.outcome, &e.f, &e.value}
	if line[0] == ':' {
		fields = fields[:1] // the rest, from the nemesis, may be free text
	}
	for _, field := range fields {
		v, err := p.lone()
		unfinished := errors.Is(err, io.EOF) || errors.Is(err, errTruncated)
		switch {
		case unfinished && s.pos == len(s.src):
			return errTruncated
		case unfinished:
			return fmt.Errorf("the line ends before PROCESS :TYPE :F VALUE is complete: %s", excerpt(line))
		case err != nil:
			return err
		}
		*field = v
	}
	end := p.pos
	err := s.emit(e, s.line)
	if err != nil || !p.more() {
		return err
	}
	return checkRest(e, line[end:p.pos], line[p.pos:])
}

// checkRest allows only an error after the value. Jepsen prints that after a tab, without quotes.
func checkRest(e *entry, blanks, rest string) error {
	if secondEntry.MatchString(e.value.text + blanks + rest) {
		return errors.New("the line holds a second entry; each needs a line of its own")
	}
	outcome := e.outcome.name()
	isError := rest[0] == ':' || strings.Contains(blanks, "\t") && !allDigits(rest[:1])
	if outcome == "invoke" || outcome == "ok" && !isError {
		return fmt.Errorf("the value %s is followed by %s; an entry has one value, and a list needs brackets", e.value, excerpt(rest))
	}
	return nil
}
