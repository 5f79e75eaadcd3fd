package jepsen

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// parser reads EDN as Clojure prints it, and JSON, which differs from that only
// in its colons. It is written here because errors need lines, nesting needs a
// limit, and a history has millions of entries.
type parser struct {
	src   string
	pos   int
	json  bool // a colon follows the key of a map
	loose bool // a blank may come before that colon, so {"a" :1} is JSON
	depth int
	maps  int      // that are open; the outermost decides between EDN and JSON
	tags  []string // of the datum that next has moved to
	count int      // of the items in this entry
	stack []value  // the items of the collections that are open
}

var errTruncated = errors.New("this entry or its list is not finished; was the file cut off?")

// Classes of bytes.
const (
	blank = 1 << iota
	delimiter
)

var classes = func() (table [256]uint8) {
	for _, c := range []byte(" \t\r\n\f,") {
		table[c] = blank | delimiter
	}
	for _, c := range []byte(`()[]{}";`) {
		table[c] = delimiter
	}
	return table
}()

// more skips blanks and comments, and reports whether anything is left.
func (p *parser) more() bool {
	for p.pos < len(p.src) {
		c := p.src[p.pos]
		switch {
		case classes[c]&blank != 0:
			p.pos++
		case c == ';' || (c == '/' || c == '#') && isComment(p.src[p.pos:]):
			p.pos += len(firstLine(p.src[p.pos:]))
		default:
			return true
		}
	}
	return false
}

// isComment recognises the comments that people add to JSON.
func isComment(text string) bool {
	return strings.HasPrefix(text, "//") || len(text) > 1 && text[0] == '#' && classes[text[1]]&blank != 0
}

func firstLine(text string) string {
	if end := strings.IndexAny(text, "\r\n"); end >= 0 {
		return text[:end]
	}
	return text
}

// next moves to the next datum or closing bracket, past tags and discarded data.
// It returns io.EOF if the text ends, outside any collection, with a discarded datum.
func (p *parser) next() error {
	var tags []string
	discards := 0 // data that #_ has announced
	for {
		if !p.more() {
			return errTruncated
		}
		rest := p.src[p.pos:]
		switch {
		case strings.HasPrefix(rest, "#_"):
			p.pos += len("#_")
			discards++
		case rest[0] == '#' && !isDispatch(rest):
			tag := p.token()
			if discards == 0 {
				tags = append(tags, tag)
			}
		case discards > 0:
			p.tags = nil
			if _, err := p.value(); err != nil {
				return err
			}
			discards--
			if discards == 0 && p.depth == 0 && !p.more() {
				return io.EOF
			}
		default:
			p.tags = tags
			return nil
		}
	}
}

// isDispatch tells a set, ##Inf, a pattern and a var from a tag.
func isDispatch(text string) bool { return len(text) > 1 && strings.IndexByte(`{#"'`, text[1]) >= 0 }

// value reads the datum that next has moved to.
func (p *parser) value() (value, error) {
	c := p.src[p.pos]
	switch {
	case p.tags != nil:
		return p.tagged()
	case c == '"':
		return p.string(true)
	case strings.HasPrefix(p.src[p.pos:], `#"`):
		p.pos++
		pattern, err := p.string(false) // its backslashes are its own
		return value{kind: tagged, text: "#", items: []value{pattern}}, err
	case c == '[' || c == '(':
		return p.collection(sequence)
	case c == '{':
		return p.collection(mapping)
	case strings.HasPrefix(p.src[p.pos:], "#{"):
		p.pos++
		return p.collection(set)
	case classes[c] == delimiter:
		return value{}, fmt.Errorf("unexpected %q", c)
	case c == ':':
		return value{kind: keyword, text: p.token()}, nil
	default:
		return value{kind: atom, text: p.token()}, nil
	}
}

func (p *parser) tagged() (value, error) {
	tags := strings.Join(p.tags, " ")
	p.tags = nil
	v, err := p.value()
	return value{kind: tagged, text: tags, items: []value{v}}, err
}

// lone reads the next datum.
func (p *parser) lone() (value, error) {
	if err := p.next(); err != nil {
		return value{}, err
	}
	return p.value()
}

func (p *parser) token() string {
	start := p.pos
	if p.src[start] == '\\' && start+1 < len(p.src) {
		p.pos++ // a character, which may be a delimiter
	}
	p.pos++
	for p.pos < len(p.src) && classes[p.src[p.pos]]&delimiter == 0 {
		p.pos++
	}
	return p.src[start:p.pos]
}

func (p *parser) string(escapes bool) (value, error) {
	escaped := false
	for end := p.pos + 1; end < len(p.src); end++ {
		switch p.src[end] {
		case '\\':
			escaped = escapes
			end++
		case '"':
			text := p.src[p.pos+1 : end]
			p.pos = end + 1
			if !escaped {
				return value{kind: str, text: text}, nil
			}
			text, err := unescape(text)
			return value{kind: str, text: text}, err
		}
	}
	return value{}, errTruncated
}

func (p *parser) collection(kind valueKind) (value, error) {
	items, err := p.items(kind)
	return value{kind: kind, items: slices.Clone(items)}, err
}

// items reads a collection. The result is valid until the next one is read.
func (p *parser) items(kind valueKind) ([]value, error) {
	base := len(p.stack)
	if kind == mapping {
		p.maps++
	}
	err := p.each(func() error {
		item, err := p.value()
		if err != nil {
			return err
		}
		n := len(p.stack) - base
		if p.maps == 1 && n == 0 && kind == mapping {
			attached := strings.HasPrefix(p.src[p.pos:], ":")
			p.json = item.kind == str && p.more() && isColon(p.src[p.pos:]) && (attached || p.loose)
		}
		p.count++
		if p.count > maxItems {
			return fmt.Errorf("an entry holds more than %d items, which is the limit", maxItems)
		}
		p.stack = append(p.stack, item)
		if p.json && kind == mapping && n%2 == 0 {
			return p.colon(item)
		}
		return nil
	})
	if kind == mapping {
		p.maps--
	}
	items := p.stack[base:]
	p.stack = p.stack[:base]
	if err == nil && kind == mapping && len(items)%2 == 1 {
		err = fmt.Errorf("a map has a key without a value, at or before %s", items[len(items)-1])
	}
	return items, err
}

// isColon tells JSON's colon from the start of a keyword.
func isColon(text string) bool {
	rest, ok := strings.CutPrefix(text, ":")
	letter := rest != "" && unicode.IsLetter(rune(rest[0]))
	return ok && (!letter || strings.HasPrefix(rest, "true") || strings.HasPrefix(rest, "false") || strings.HasPrefix(rest, "null"))
}

func (p *parser) colon(key value) error {
	if !p.more() {
		return errTruncated
	}
	if p.src[p.pos] != ':' {
		return fmt.Errorf("a colon must follow the key %s", key)
	}
	p.pos++
	return nil
}

// each calls read at every item of the collection that opens here.
func (p *parser) each(read func() error) error {
	p.depth++
	if p.depth > maxDepth {
		return fmt.Errorf("values are nested more than %d deep, which is the limit", maxDepth)
	}
	closer := ")]}"[strings.IndexByte("([{", p.src[p.pos])]
	p.pos++
	for {
		if err := p.next(); err != nil {
			return err
		}
		if p.src[p.pos] == closer {
			p.pos++
			p.depth--
			return nil
		}
		if err := read(); err != nil {
			return err
		}
	}
}
