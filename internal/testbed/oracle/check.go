package oracle

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
	"github.com/quorumsim/quorumsim/scenario"
)

// An Oracle knows what happened in one failing run.
type Oracle struct {
	*run
	wording *wording.Wording
}

// New runs a scenario that fails.
func New(t *scenario.Target, s *scenario.Scenario) (*Oracle, error) {
	r, err := observe(t, s)
	if err != nil {
		return nil, err
	}
	if r.result.Violation == nil {
		return nil, errors.New("the scenario does not fail")
	}
	return &Oracle{run: r, wording: wording.New(t)}, nil
}

// A hearing is the reading of one story.
type hearing struct {
	*Oracle
	skipped   int           // the steps that the story says it has mostly left out
	used      map[use]bool  // so that one deed cannot be told as two
	mentioned map[int]bool  // by ID
	latest    int           // the ID of the last event that is told
	now       time.Duration // of the line before
}

type use struct {
	id   int
	deed string
}

var (
	timedLine  = regexp.MustCompile(`^ +(\d+\.\d+s)  (\S.*)$`)
	detailLine = regexp.MustCompile(`^ {10,}(\D.*)$`)
	skipping   = regexp.MustCompile(`most of the first ([\d,]+) event`)
	subject    = regexp.MustCompile(`^([nc]\d+[ab]?) (.*)$`)
	ending     = regexp.MustCompile(`^(.*?)(?: \((\d+) times, the last at ([\d.]+s)\))?` +
		`(?:; (so [a-z]+|likewise) ((?:[nc]\d+[ab]?|, | and )+)(?:, by ([\d.]+s))?)?$`)
)

// Check returns an error for the first line of a story, as report.Story prints it, that says more than the trace bears out.
func (o *Oracle) Check(story []string) error {
	if len(story) == 0 || !o.readSetting(read(strings.TrimPrefix(story[0], "  "))) {
		return errors.New("the first line is not the setting")
	}
	h := &hearing{Oracle: o, used: map[use]bool{}, mentioned: map[int]bool{}}
	story, leftOut := story[1:], ""
	if causes := o.outsideTheModel(); causes != nil {
		if len(story) == 0 || !tellsOfEach(story[0], causes) {
			return fmt.Errorf("the second line does not say that %q is outside the fault model", causes)
		}
		story = story[1:]
	}
	if last := len(story) - 1; last >= 0 && strings.HasPrefix(story[last], "  left out: ") {
		story, leftOut = story[:last], strings.TrimSpace(story[last])
	}
	if match := skipping.FindStringSubmatch(leftOut); match != nil {
		h.skipped, _ = strconv.Atoi(strings.ReplaceAll(match[1], ",", "")) // They are digits.
	}
	for len(story) > 0 {
		line, detail := story[0], ""
		story = story[1:]
		if len(story) > 0 && detailLine.MatchString(story[0]) {
			detail, story = strings.TrimLeft(story[0], " "), story[1:]
		}
		if err := h.readLine(line, detail); err != nil {
			return fmt.Errorf("%s: %w", strings.TrimSpace(line+" "+detail), err)
		}
	}
	if !h.tellsTheBreach() {
		return errors.New("the story leaves out what breaks the promise")
	}
	if want := h.leftOut(); leftOut != want {
		return fmt.Errorf("the story ends in %q, and the trace says %q", leftOut, want)
	}
	return nil
}

// A claim is that something happens, in some stretch of time.
type claim struct {
	node, deed  string // node is empty if the words name their own subject
	detail      string
	after       int // an ID
	from, until time.Duration
	times       int    // if more than one
	lastAt      string // of those times
}

func (h *hearing) readLine(line, detail string) error {
	timed := timedLine.FindStringSubmatch(line)
	if timed == nil {
		return errors.New("it has no time")
	}
	at, _ := time.ParseDuration(timed[1]) // The pattern has seen to it.
	if at < h.now {
		return errors.New("it is out of order")
	}
	h.now = at
	parts := ending.FindStringSubmatch(timed[2])
	body, verb, others := parts[1], parts[4], strings.Fields(strings.NewReplacer(",", "", " and", "").Replace(parts[5]))
	c := claim{deed: body, detail: detail, from: at, until: at, lastAt: parts[3]}
	c.times, _ = strconv.Atoi(parts[2]) // With no count it is zero.
	if len(others) == 0 && h.bearOut(c) != nil {
		return nil
	}
	told := subject.FindStringSubmatch(body)
	if told == nil {
		return errors.New("nothing of the kind happens then")
	}
	deeds, nodes := splitDeeds(told[2]), append([]string{told[1]}, others...)
	verbFits := len(others) == 0 || verb == "likewise" || verb == echo(deeds, len(others))
	if !verbFits || len(distinct(nodes)) < len(nodes) {
		return errors.New("it is not English")
	}
	end := at + h.tick() + h.result.Timeout/20
	if parts[6] != "" {
		end, _ = time.ParseDuration(parts[6])
	}
	for _, node := range nodes {
		c.node, c.after = node, 0
		for i, deed := range deeds {
			c.deed, c.detail = deed, ""
			if i == len(deeds)-1 && node == nodes[0] {
				c.detail = detail
			}
			e := h.bearOut(c)
			if e == nil {
				return fmt.Errorf("the trace does not have %q", node+" "+deed)
			}
			c.after, c.until = e.ID, end
		}
	}
	return nil
}

// nextDeed matches the joint between two deeds. A deed begins with a verb, which sets it apart from a message that has "then".
var nextDeed = regexp.MustCompile(`, then (last )?[a-z]+s\b`)

func splitDeeds(passage string) (deeds []string) {
	start := 0
	for _, joint := range nextDeed.FindAllStringIndex(passage, -1) {
		deeds = append(deeds, passage[start:joint[0]])
		start = joint[0] + len(", then ")
	}
	return append(deeds, passage[start:])
}

// echo returns how so many other nodes are said to do the same deeds.
func echo(deeds []string, others int) string {
	var verbs []string
	for _, deed := range deeds {
		switch {
		case strings.HasPrefix(deed, "is "):
			verbs = append(verbs, number(others, "so is", "so are"))
		case strings.HasPrefix(deed, "has "):
			verbs = append(verbs, number(others, "so has", "so have"))
		default:
			verbs = append(verbs, number(others, "so does", "so do"))
		}
	}
	if len(distinct(verbs)) > 1 {
		return "likewise"
	}
	return verbs[0]
}

// bearOut returns the event that makes a claim true, or nil.
func (h *hearing) bearOut(c claim) *event {
	if c.node != "" && c.detail == "" && c.times == 0 && c.from == h.last().At.Truncate(h.tick()) && h.isEnding(c.node, c.deed) {
		return h.last()
	}
	first, _ := slices.BinarySearchFunc(h.events[1:], c.from, func(e *event, at time.Duration) int { return int(e.At - at) })
	for _, e := range h.events[max(first, c.after)+1:] {
		if e.At.Truncate(h.tick()) > c.until {
			break
		}
		if !h.used[use{e.ID, c.deed}] && h.acceptFrom(c, e) {
			return e
		}
	}
	return nil
}

// acceptFrom reports whether a claim holds with an event as its first time. If so, it notes what has been told.
func (h *hearing) acceptFrom(c claim, first *event) bool {
	mentions, ok := h.tells(c, first)
	if !ok {
		return false
	}
	series := []*event{first}
	c.detail = ""
	for _, e := range h.events[first.ID+1:] {
		if len(series) >= c.times {
			break
		}
		if more, ok := h.tells(c, e); ok {
			series, mentions = append(series, e), append(mentions, more...)
		}
	}
	last := series[len(series)-1]
	if c.times > 0 && (len(series) < c.times || h.clock(last.At) != c.lastAt) {
		return false
	}
	for _, e := range series {
		h.used[use{e.ID, c.deed}] = true
	}
	for _, id := range mentions {
		h.mentioned[id] = true
	}
	h.latest = max(h.latest, last.ID)
	return true
}

// tells reports whether a claim, with its detail, is true of an event. It returns what the claim mentions.
func (h *hearing) tells(c claim, e *event) (mentions []int, ok bool) {
	var readers []reader
	switch c.node {
	case "":
		readers = happeningReaders[e.Kind]
	case e.Node:
		readers = deedReaders[e.Kind]
	}
	for _, reader := range readers {
		w := read(c.deed)
		if !reader(h, &w, e) || !w.done() {
			continue
		}
		if c.detail == "" {
			return w.mentions, true
		}
		detail := read(c.detail)
		if h.readDetail(&detail, e) && detail.done() {
			return slices.Concat(w.mentions, detail.mentions), true
		}
	}
	return nil, false
}

// A reader takes from some words what is true of an event, and reports false if they are not about it.
type reader func(*hearing, *words, *event) bool

// All that can be said of an event: after the name of its node, or in words with a subject of their own.
var (
	deedReaders = map[trace.EventKind][]reader{
		trace.ObservedEvent: {(*hearing).readObservation, (*hearing).readEpochGoingBack, (*hearing).readLastHandler},
		trace.SentEvent:     {(*hearing).readSend, (*hearing).readLie},
		trace.ReceivedEvent: {(*hearing).readReceipt},
		trace.TimerEvent:    {(*hearing).readLastHandler},
		trace.CallEvent:     {(*hearing).readLastHandler},
		trace.LogEvent:      {(*hearing).readLogLine},
		trace.StateEvent:    {(*hearing).readLastChange},
	}
	happeningReaders = map[trace.EventKind][]reader{
		trace.FaultEvent:  {(*hearing).readFault},
		trace.CalmEvent:   {(*hearing).readCalm},
		trace.SentEvent:   {(*hearing).readUndelivered},
		trace.InvokeEvent: {(*hearing).readInvocation},
		trace.ReturnEvent: {(*hearing).readReturn},
		trace.FailEvent:   {(*hearing).readReturn},
	}
)
