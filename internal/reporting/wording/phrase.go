package wording

// This file fills in texts with placeholders, such as a mark's "votes for {node} in term {epoch}".

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/sim"
)

// A Placeholder says what one argument of an observation means.
type Placeholder string

// The placeholders that [scenario.Mark] documents.
const (
	Node   Placeholder = "node"
	Nodes  Placeholder = "nodes"
	Epoch  Placeholder = "epoch"
	Index  Placeholder = "index"
	Digest Placeholder = "digest"
	Number Placeholder = "n"
)

var placeholderPattern = regexp.MustCompile(`\{(node|nodes|epoch|index|digest|n)\}`)

func (p Placeholder) format(value uint64) string {
	switch p {
	case Node:
		return sim.ID(value).String()
	case Nodes:
		if value == 0 {
			return "nobody"
		}
		return sim.NodeSet(value).String()
	case Epoch:
		return sim.FormatEpoch(value)
	case Digest:
		return checkers.ShortDigest(value)
	default:
		return strconv.FormatUint(value, 10)
	}
}

// A phrase is a text whose placeholders take an observation's arguments in order.
type phrase struct {
	literals     []string // around the placeholders, so there is one more of these
	placeholders []Placeholder
}

func parsePhrase(s string) phrase {
	p := phrase{literals: placeholderPattern.Split(s, -1)}
	for _, match := range placeholderPattern.FindAllStringSubmatch(s, -1) {
		p.placeholders = append(p.placeholders, Placeholder(match[1]))
	}
	return p
}

func (p phrase) fill(args []uint64) string {
	var b strings.Builder
	for i, literal := range p.literals {
		b.WriteString(literal)
		if i < min(len(p.placeholders), len(args)) {
			b.WriteString(p.placeholders[i].format(args[i]))
		}
	}
	return b.String()
}
