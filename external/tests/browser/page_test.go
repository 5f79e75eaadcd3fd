package browser

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/testbed/toy"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// TestInChromium has the other tests as its parts, so that they share one browser.
func TestInChromium(t *testing.T) {
	b := newBrowser(t)
	t.Run("step", b.testStepping)
	t.Run("zoom, pan, filter and select", b.testPointing)
	t.Run("each bar has its own name", b.testBars)
	t.Run("a restart shows what it has lost", b.testRestart)
	t.Run("markup stays text", b.testMarkup)
	t.Run("a passing run of another service", b.testPassing)
	t.Run("a wordy run is cut to size", b.testWindow)
}

func (b *browser) openFile(t *testing.T, name string) {
	t.Helper()
	target, s, err := scenario.Load("../../../report/testdata/"+name+".yaml", raft.Target, pbft.Target)
	require.NoError(t, err)
	path, _ := write(t, target, s)
	b.open(t, path)
}

func (b *browser) testStepping(t *testing.T) {
	b.openFile(t, "lost-vote")
	assert.Equal(t, "election-safety: n1 and n2 both lead term 1", b.text(t, "h1"))
	assert.Contains(t, b.text(t, "#selection"), "n2 becomes leader of term 1", "it opens on the violation")
	assert.True(t, eval[bool](t, b, "diagram.numbers.every(({x}) => x > GUTTER && x < diagram.width)"), "the story is in view")
	assert.Regexp(t, `role\s+term\s+vote\s+votes granted\s+last heartbeat\s+commit\s+log`, b.text(t, "#states thead"))
	assert.Regexp(t, `^n2\s+leader\s+1\s+n2\s+n2,\s+n3`, b.text(t, "#states tbody tr:nth-child(2)"))
	last := b.text(t, "#moment")

	b.do(t, chromedp.KeyEvent(kb.ArrowLeft))
	assert.NotEqual(t, last, b.text(t, "#moment"))
	assert.Regexp(t, `^n2\s+candidate`, b.text(t, "#states tbody tr:nth-child(2)"))
	b.do(t, chromedp.KeyEvent(kb.ArrowRight))
	assert.Equal(t, last, b.text(t, "#moment"))
	b.do(t, chromedp.KeyEvent("c"))
	assert.Regexp(t, `(?s)^RequestVote n2 → n3.*n3 votes for n2 in term 1`, b.text(t, "#selection"))
	b.do(t, chromedp.KeyEvent(kb.ArrowLeft, chromedp.KeyModifiers(chromedp.ModifierShift)))
	assert.Contains(t, b.text(t, "#story [aria-current]"), "n2 stands for election")

	paper := "getComputedStyle(document.body).backgroundColor"
	before := eval[string](t, b, paper)
	b.do(t, chromedp.KeyEvent("d"))
	assert.NotEqual(t, before, eval[string](t, b, paper))
}

func (b *browser) testPointing(t *testing.T) {
	b.openFile(t, "equivocation")
	view := func() []float64 { return eval[[]float64](t, b, "[diagram.from, diagram.to - diagram.from]") }
	home := view()
	b.do(t, chromedp.KeyEvent("+"))
	assert.Less(t, view()[1], home[1])
	b.do(t, chromedp.Click("#zoom-out"))
	assert.InDelta(t, home[1], view()[1], 1e-6)
	top := eval[float64](t, b, "diagram.canvas.getBoundingClientRect().top")
	b.do(t, chromedp.DragAndDropXY(700, top+100, 500, top+100))
	assert.Greater(t, view()[0], home[0]+home[1]/10)
	b.do(t, chromedp.KeyEvent("t"), chromedp.KeyEvent("t"), chromedp.KeyEvent("f"))
	assert.Equal(t, home, view())

	lie := eval[[]float64](t, b,
		"diagram.arrows.find(({send}) => diagram.run.Fate[send] & ALTERED && diagram.run.type(send) === 'PrePrepare').ends")
	for _, other := range []string{"Prepare", "Commit"} {
		b.do(t, chromedp.Click(fmt.Sprintf(`//span[@id="types"]/button[text()=%q]`, other)))
	}
	types := eval[[]string](t, b, "[...new Set(diagram.arrows.map(({send}) => diagram.run.type(send)))]")
	assert.ElementsMatch(t, []string{"Request", "PrePrepare", "Reply"}, types)
	b.do(t, chromedp.MouseClickXY(0.2*lie[0]+0.8*lie[2], top+0.2*lie[1]+0.8*lie[3]))
	assert.Regexp(t, `(?s)^PrePrepare n1 → n4.*altered: the null request`, b.text(t, "#selection"))
}

// A writing is a text that the diagram has painted.
type writing struct {
	Text        string
	X, Y, Width float64
}

// writings repaints the diagram, and returns what it writes.
func (b *browser) writings(t *testing.T) []writing {
	t.Helper()
	return eval[[]writing](t, b, `{
		const pen = diagram.canvas.getContext('2d'), written = [];
		pen.fillText = (text, X, Y) => written.push({Text: String(text), X, Y, Width: pen.measureText(text).width});
		diagram.paint();
		delete pen.fillText;
		return written;
	}`)
}

func (b *browser) testBars(t *testing.T) {
	b.openFile(t, "many-faults")
	top := eval[float64](t, b, "diagram.canvas.getBoundingClientRect().top")
	// All thirteen have begun before this view, so their names are all at its edge.
	eval[bool](t, b, "(diagram.frame(firstAtLeast(diagram.run.At, 1.05e9), firstAtLeast(diagram.run.At, 1.17e9)), true)")
	axis, lanes := eval[float64](t, b, "AXIS"), eval[float64](t, b, "diagram.top")
	names := slices.DeleteFunc(b.writings(t), func(w writing) bool { return w.Y < axis || w.Y > lanes })
	require.Len(t, names, 11)
	assert.Equal(t, "3 more faults", names[10].Text)
	for i, name := range names[:10] {
		assert.Less(t, name.Y, names[i+1].Y, "%q shares its row", name.Text)
	}

	b.do(t, chromedp.KeyEvent("0"))
	crowd := names[10].Y
	names = slices.DeleteFunc(b.writings(t), func(w writing) bool { return w.Y < axis || w.Y >= crowd })
	require.Greater(t, len(names), 10)
	for _, name := range names {
		b.do(t, chromedp.KeyEvent("0"), chromedp.MouseClickXY(name.X+name.Width/2, top+name.Y))
		assert.Contains(t, b.text(t, "#selection"), strings.TrimSuffix(name.Text, "…"), "a name is on the bar of another fault")
	}

	eval[bool](t, b, "(select(firstAtLeast(diagram.run.At, 1.1e9)), true)")
	assert.Len(t, strings.Split(b.text(t, "#in-force"), " · "), 13)
	assert.Contains(t, b.text(t, "#in-force"), "n1 crashes")
}

func (b *browser) testRestart(t *testing.T) {
	b.openFile(t, "term-lost")
	const n3 = "#states tbody tr:nth-child(3)"
	assert.Regexp(t, `^n3\s+follower\s+0\s`, b.text(t, n3))
	lane := eval[float64](t, b, "diagram.laneY[2]")
	eval[bool](t, b, "(diagram.frame(firstAtLeast(diagram.run.At, 1.56e9), diagram.selected), true)")
	var labels []string
	for _, w := range b.writings(t) {
		if math.Abs(w.Y-lane) < 1 {
			labels = append(labels, w.Text)
		}
	}
	assert.Contains(t, labels, "follower")
	assert.NotContains(t, strings.Join(labels, " "), "term")

	eval[bool](t, b, "(select(diagram.run.Faults[1].From), true)")
	assert.Contains(t, b.text(t, "#selection"), "n3 crashes and loses 3 unsynced writes")
	assert.Equal(t, "n3 (down)", strings.TrimSpace(b.text(t, n3)), "it has no state")
}

func (b *browser) testMarkup(t *testing.T) {
	target := toy.Target(toy.None, 0)
	s := toy.Scenario(target, 5*time.Millisecond)
	s.Calm, s.Faults = 30*time.Millisecond, []faults.Fault{{Do: "pause", Node: "n2", At: time.Millisecond, For: 8 * time.Millisecond}}
	path, _ := write(t, target, s)
	b.open(t, path)
	markup, _, _ := strings.Cut(toy.Hostile, "\x1b")
	b.do(t, chromedp.KeyEvent("c"))
	parts := []string{"h1", "#about", "#types", "#story", "#selection code", "#selection ul", "#states thead", "#states tbody"}
	for _, part := range parts {
		assert.Contains(t, b.text(t, part), markup, part)
	}
	assert.Contains(t, eval[string](t, b, "document.title"), markup)
	assert.Zero(t, eval[int](t, b, "document.images.length"))

	const picture = "document.querySelector('iframe').contentDocument"
	b.do(t, chromedp.Click("#open-history"))
	b.await(t, picture+"?.querySelector('#canvas svg')")
	assert.Contains(t, eval[string](t, b, picture+".querySelector('#canvas').textContent"), "n2 is paused")
	tips := eval[[]string](t, b, `[...`+picture+`.querySelectorAll('.target-rect')].map(box => {
		for (const type of ['mouseover', 'mousemove']) box.dispatchEvent(new MouseEvent(type));
		return `+picture+`.images.length + ' ' + `+picture+`.querySelector('.tooltip').textContent;
	})`)
	assert.Regexp(t, "New state:[^|]*<img", strings.Join(tips, "|"))
	for _, tip := range tips {
		assert.Regexp(t, "^0 ", tip, "images in the picture")
	}

	// The checks on the console and the network can fail.
	require.Empty(t, b.heard())
	eval[bool](t, b, "new Promise(done => Object.assign(new Image(), {onerror: () => done(true), src: 'missing.png'}))")
	assert.Eventually(t, func() bool { return len(b.heard()) > 0 }, time.Minute, 50*time.Millisecond)
	b.do(t, chromedp.Navigate(b.url))
	b.heard()
}

func (b *browser) testPassing(t *testing.T) {
	s := scenario.New(raft.Target)
	s.Workload.Service = "adder"
	path, _ := write(t, raft.Target, s)
	b.open(t, path)
	assert.Equal(t, "PASS", b.text(t, "#verdict"))
	b.do(t, chromedp.KeyEvent("0"), chromedp.KeyEvent("h"))
	b.await(t, "document.querySelector('iframe').contentDocument?.querySelector('#canvas svg')")
}

func (b *browser) testWindow(t *testing.T) {
	target := toy.Target(toy.None, 240)
	path, size := write(t, target, toy.Scenario(target, 4*time.Second))
	assert.Less(t, size, 10_000_000)
	b.open(t, path)
	assert.Regexp(t, `shows events [\d,]{5} to .* around the failure`, b.text(t, "#notice"))
	assert.Contains(t, b.text(t, "#selection"), "c2 completes get")
}

// BenchmarkOpen times Chromium from asking for the page of a long run to its first complete picture.
func BenchmarkOpen(b *testing.B) {
	browser := newBrowser(b)
	for _, target := range []*scenario.Target{raft.Target, pbft.Target} {
		b.Run(target.Name, func(b *testing.B) {
			s := scenario.New(target)
			s.Workload.Clients, s.Workload.Operations, s.Workload.Keys, s.Network.Loss = 5, 1_000_000, 4, sim.Percent
			s.Calm = 5 * time.Second
			events := 0
			for events < 100_000 {
				s.Calm = s.Calm * 102_000 / time.Duration(max(events, 10_000))
				result, err := scenario.Run(target, s, scenario.Probes{})
				require.NoError(b, err)
				events = result.Events
			}
			path, size := write(b, target, s)
			for b.Loop() {
				browser.open(b, path)
			}
			b.ReportMetric(float64(events), "events")
			b.ReportMetric(float64(size)/1e6, "MB")
		})
	}
}
