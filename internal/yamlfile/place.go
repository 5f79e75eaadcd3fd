package yamlfile

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Mistake is an error under one path of keys, such as "faults.2.node", by which its line is found.
type Mistake interface {
	error
	Path() string
}

type mistake struct {
	path   string
	inText int // the line of the value's own text, from 1; or 0
	error
}

func (m mistake) Path() string  { return m.path }
func (m mistake) Unwrap() error { return m.error }

// Wrong returns a [Mistake].
func Wrong(path, format string, args ...any) error { return WrongInText(path, 0, format, args...) }

// WrongInText returns a [Mistake] on one line, from 1, of the text under a path.
func WrongInText(path string, line int, format string, args ...any) error {
	return mistake{path, line, fmt.Errorf(format, args...)}
}

// A place is where a key or an item is written.
type place struct {
	line  int
	block int // the line before its text, if that is written line for line, after a |
}

// find returns the place of a path, or of the nearest thing that holds it.
func (d *Document) find(path string) place {
	for _, spelling := range []string{path, strings.ToLower(path)} {
		if d.Has(spelling) {
			return d.places[spelling]
		}
	}
	return d.find(path[:max(strings.LastIndexByte(path, '.'), 0)])
}

var (
	withLine = regexp.MustCompile(`^(?:yaml: )?line (\d+): (.*)`)
	// The library counts lines from 0 in these errors, which are its parser's, and from 1 in its scanner's.
	parserError = regexp.MustCompile(`^did not find expected ('[,-]'|<|key|node content)`)
)

// Line returns the line that an error is about, or 0.
func (d *Document) Line(err error) int {
	if m, ok := errors.AsType[Mistake](err); ok && d != nil {
		at := d.find(m.Path())
		if own, _ := m.(mistake); own.inText > 0 && at.block > 0 {
			return at.block + own.inText
		}
		return at.line
	}
	found := withLine.FindStringSubmatch(err.Error())
	if found == nil {
		return 0
	}
	line, _ := strconv.Atoi(found[1])
	if parserError.MatchString(found[2]) {
		line++
	}
	return line
}

// Place puts a file's name before an error, and the line if it has one.
func (d *Document) Place(name string, err error) error {
	if line := d.Line(err); line > 0 {
		name += ":" + strconv.Itoa(line)
	}
	message, isSyntax := strings.CutPrefix(err.Error(), "yaml: ")
	if found := withLine.FindStringSubmatch(message); found != nil {
		message, isSyntax = found[2], true
	}
	if !isSyntax {
		return fmt.Errorf("%s: %w", name, err)
	}
	if strings.HasSuffix(message, "cannot start any token") {
		message += "; indent with spaces, not tabs, and let nothing begin with `, @ or % outside quotes"
	}
	return fmt.Errorf("%s: %s", name, message)
}
