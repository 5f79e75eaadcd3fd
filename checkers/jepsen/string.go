package jepsen

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// unescape decodes the inside of a string. encoding/json would turn every lone
// surrogate and stray byte into U+FFFD, and so make different values equal. Here
// bytes stay, and a lone surrogate gets the three bytes that UTF-8 leaves unused for it.
func unescape(text string) (string, error) {
	const escapes, meanings = `"\/bfnrt`, "\"\\/\b\f\n\r\t"
	out := make([]byte, 0, len(text))
	for {
		plain, _, found := strings.Cut(text, `\`)
		out = append(out, plain...)
		if !found {
			return string(out), nil
		}
		text = text[len(plain):]
		simple := strings.IndexByte(escapes, text[1])
		if simple >= 0 {
			out = append(out, meanings[simple])
			text = text[2:]
			continue
		}
		r, ok := codeUnit(text)
		if !ok {
			return "", fmt.Errorf("a string has a bad escape at %.6q", text)
		}
		text = text[unitLength:]
		low, _ := codeUnit(text)
		pair := utf16.DecodeRune(r, low)
		switch {
		case pair != utf8.RuneError:
			out = utf8.AppendRune(out, pair)
			text = text[unitLength:]
		case utf16.IsSurrogate(r):
			out = appendSurrogate(out, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
}

// A surrogate is encoded as UTF-8 would encode it: 0xed, and then two continuation bytes that hold six bits each.
const (
	surrogateLength = 3
	surrogateLead   = 0xed
	surrogateBase   = 0xd000 // what the first byte stands for
	continuation    = 0x80
	payloadBits     = 6
	payloadMask     = 1<<payloadBits - 1
)

func appendSurrogate(out []byte, r rune) []byte {
	high, low := byte(r>>payloadBits&payloadMask), byte(r&payloadMask)
	return append(out, surrogateLead, continuation|high, continuation|low)
}

// leadingSurrogate undoes appendSurrogate at the start of text.
func leadingSurrogate(text string) (rune, bool) {
	if len(text) < surrogateLength || text[0] != surrogateLead || utf8.RuneStart(text[1]) || utf8.RuneStart(text[2]) {
		return 0, false
	}
	high, low := rune(text[1]&payloadMask), rune(text[2]&payloadMask)
	r := surrogateBase | high<<payloadBits | low
	return r, utf16.IsSurrogate(r)
}

const unitLength = len(`\u0000`)

// codeUnit reads the \uXXXX with which text starts.
func codeUnit(text string) (rune, bool) {
	if len(text) < unitLength || !strings.HasPrefix(text, `\u`) {
		return 0, false
	}
	unit, err := strconv.ParseUint(text[2:unitLength], 16, 16)
	return rune(unit), err == nil
}

// literal quotes a string, with its lone surrogates as the file had them.
func literal(text string) string {
	if utf8.ValidString(text) {
		return strconv.Quote(text)
	}
	var out strings.Builder
	inside := func(part string) string {
		quoted := strconv.Quote(part)
		return quoted[1 : len(quoted)-1]
	}
	done := 0
	for i := range len(text) {
		if r, ok := leadingSurrogate(text[i:]); ok {
			fmt.Fprintf(&out, `%s\u%04x`, inside(text[done:i]), r)
			done = i + surrogateLength
		}
	}
	return `"` + out.String() + inside(text[done:]) + `"`
}

var characterNames = map[rune]string{'\n': "newline", '\r': "return", ' ': "space", '\t': "tab", '\f': "formfeed", '\b': "backspace"}

// character spells \a and \u0061 alike.
func character(text string) string {
	r, ok := codeUnit(text)
	switch {
	case !ok || len(text) > unitLength:
		return text
	case characterNames[r] != "":
		return `\` + characterNames[r]
	case utf16.IsSurrogate(r):
		return strings.ToLower(text)
	default:
		return `\` + string(r)
	}
}
