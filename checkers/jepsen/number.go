package jepsen

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// maxDigits bounds exponents and ratios, whose exact values cost time and memory.
const maxDigits = 10_000

var (
	scientific = regexp.MustCompile(`^(?:\d+\.?\d*|\.\d+)[eE]([+-]?\d+)$`)
	ratio      = regexp.MustCompile(`^(?:0|[1-9]\d*)/[1-9]\d*$`)
)

// specialNumbers has Clojure's spellings, and those that Python writes into JSON.
var specialNumbers = map[string]string{
	"##Inf": "##Inf", "##-Inf": "##-Inf", "##NaN": "##NaN",
	"Infinity": "##Inf", "-Infinity": "##-Inf", "NaN": "##NaN",
}

// number spells equal numbers alike, such as 3, +3, 3N, 3.0, 0.3e1 and 6/2. It never rounds.
func number(text string) (string, error) {
	if isInteger(text) {
		return text, nil
	}
	special, ok := specialNumbers[text]
	if ok {
		return special, nil
	}
	unsigned, negative := strings.CutPrefix(text, "-")
	if !negative {
		unsigned = strings.TrimPrefix(text, "+")
	}
	exact, err := magnitude(strings.TrimSuffix(strings.TrimSuffix(unsigned, "N"), "M"))
	switch {
	case err != nil:
		return "", fmt.Errorf("%s %w", value{kind: atom, text: text}, err)
	case negative && exact != "0":
		return "-" + exact, nil
	default:
		return exact, nil
	}
}

// magnitude is number without sign and suffix. Its errors follow the number in a sentence.
func magnitude(text string) (string, error) {
	whole, fraction, _ := strings.Cut(text, ".")
	if allDigits(whole + fraction) {
		return decimal(whole, fraction)
	}
	parts := scientific.FindStringSubmatch(text)
	if parts == nil && !ratio.MatchString(text) {
		return "", errNoValue
	}
	if parts != nil {
		exponent, err := strconv.Atoi(parts[1])
		if err != nil || exponent > maxDigits || exponent < -maxDigits {
			return "", errLongNumber
		}
	}
	if len(text) > maxDigits {
		return "", errLongNumber
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok {
		return "", errNoValue
	}
	places, finite := exact.FloatPrec()
	if finite {
		return exact.FloatString(places), nil
	}
	return exact.String(), nil
}

var (
	errNoValue     = errors.New("is not a value; a string needs double quotes")
	errLongNumber  = fmt.Errorf("has more than %d digits, which is the limit", maxDigits)
	errLeadingZero = errors.New("starts with a zero, which may mean octal, decimal or a string; drop the zero or add double quotes")
)

func decimal(whole, fraction string) (string, error) {
	if len(whole) > 1 && whole[0] == '0' {
		return "", errLeadingZero
	}
	whole = cmp.Or(whole, "0")
	fraction = strings.TrimRight(fraction, "0")
	if fraction == "" {
		return whole, nil
	}
	return whole + "." + fraction, nil
}

// isInteger reports whether text is an integer in its plainest spelling.
func isInteger(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	return text == "0" || allDigits(digits) && digits[0] != '0'
}

func allDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return text != ""
}
