package jepsen

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// entry is an invocation or a completion, as the file has it.
type entry struct {
	process, outcome, f, key, value value // outcome is Jepsen's :type
	clocks                          [len(clockNames)]value
	json                            bool
}

// scanner finds the entries of a file and knows the line that it has reached.
type scanner struct {
	parser
	emit    func(e *entry, line int) error
	entry   entry
	line    int // of the offset counted
	counted int
}

// advance counts the lines up to an offset, whichever way they end.
func (s *scanner) advance(to int) {
	for ; s.counted < to; s.counted++ {
		c := s.src[s.counted]
		if c == '\n' || c == '\r' && !strings.HasPrefix(s.src[s.counted+1:], "\n") {
			s.line++
		}
	}
}

// scan emits every entry. After an error, s.line is the line at fault.
func (s *scanner) scan() error {
	if !s.startsWithData() {
		return s.scanLog()
	}
	s.loose = true
	for s.more() {
		s.advance(s.pos)
		err := s.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case s.src[s.pos] == '[' || s.src[s.pos] == '(':
			err = s.each(s.scanMap)
		default:
			err = s.scanMap()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// startsWithData tells EDN and JSON from a log, whose lines may start with a bracket too.
func (s *scanner) startsWithData() bool {
	p := parser{src: s.src}
	if p.more() && (p.src[p.pos] == '[' || p.src[p.pos] == '(') {
		p.pos++
	}
	return !p.more() || strings.IndexByte("{#[])", p.src[p.pos]) >= 0
}

func (s *scanner) scanMap() error {
	s.advance(s.pos)
	s.count = 0
	if s.src[s.pos] != '{' {
		v, err := s.value()
		if err != nil {
			return err
		}
		return fmt.Errorf("expected an entry such as {:process 0, :type :invoke, …}, found %s", v)
	}
	items, err := s.items(mapping)
	if err != nil {
		return err
	}
	e := &s.entry
	*e = entry{json: s.json}
	for i := 0; i < len(items); i += 2 {
		var field *value
		switch items[i].name() {
		case "process":
			field = &e.process
		case "type":
			field = &e.outcome
		case "f":
			field = &e.f
		case "key":
			field = &e.key
		case "value":
			field = &e.value
		case "time":
			field = &e.clocks[timeClock]
		case "index":
			field = &e.clocks[indexClock]
		default:
			continue
		}
		if field.kind != absent {
			return fmt.Errorf("the entry has %s twice", items[i])
		}
		*field = items[i+1]
	}
	return s.emit(e, s.line)
}
