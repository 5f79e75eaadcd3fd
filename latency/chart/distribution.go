package chart

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/latency"
	"github.com/quorumsim/quorumsim/scenario"
)

// label names a series in a legend.
func label(s *latency.Series, finished int) string {
	if unfinished := len(s.Trials) - finished; unfinished > 0 {
		return fmt.Sprintf("%s (%s of %s unfinished)", s.Name, text.Number(unfinished), text.Number(len(s.Trials)))
	}
	return s.Name
}

func published(s *latency.Series) []scenario.Quantile {
	if s.Source == nil {
		return nil
	}
	return s.Source.Published
}

// timesOf returns each series' finished trials, and the span that they cover.
func timesOf(series []*latency.Series) (times [][]time.Duration, covered span) {
	for _, s := range series {
		own := s.Times()
		if times = append(times, own); len(own) > 0 {
			covered.include(own[0])
			covered.include(own[len(own)-1])
		}
	}
	return times, covered
}

// cdf draws the share of trials that had finished by each time. A curve with unfinished trials ends short of
// 100%, in a cross at the limit.
func cdf(title string, series []*latency.Series) *figure {
	f := newFigure(title, timeLabel(series), "trials finished (%)")
	times, covered := timesOf(series)
	for i, s := range series {
		if len(times[i]) < len(s.Trials) {
			covered.include(s.Setup.Limit)
		}
		var behind plotter.XYs
		for _, q := range published(s) {
			covered.include(q.Time)
			behind = append(behind, plotter.XY{X: milliseconds(q.Time), Y: percent(q.Share)})
		}
		if behind != nil {
			f.line(draw.LineStyle{Color: wash(i), Width: 5}, behind)
		}
	}
	axis := covered.scale()
	for i, s := range series {
		points := steps(times[i], len(s.Trials))
		if points == nil {
			points = plotter.XYs{{X: axis.low}}
		}
		if len(times[i]) < len(s.Trials) {
			end := plotter.XY{X: milliseconds(s.Setup.Limit), Y: points[len(points)-1].Y}
			points = append(points, end)
			f.dots(glyph(stroke(i).Color, unfinishedShape), plotter.XYs{end})
		}
		f.explain(label(s, len(times[i])), f.line(stroke(i), points))
	}
	if slices.ContainsFunc(series, func(s *latency.Series) bool { return published(s) != nil }) {
		f.explain("published, p1 to p99", &plotter.Line{LineStyle: draw.LineStyle{Color: wash(len(palette) - 1), Width: 5}})
	}
	if slices.ContainsFunc(series, func(s *latency.Series) bool { return s.Count(latency.Finished) < len(s.Trials) }) {
		f.explain("given up at the limit", &plotter.Scatter{GlyphStyle: glyph(grey, unfinishedShape)})
	}
	axis.applyTo(&f.plot.X)
	f.plot.Y.Min, f.plot.Y.Max, f.plot.Y.Tick.Marker = -2, 102, plot.TickerFunc(linearTicks)
	return f
}

// steps returns the corners of an empirical distribution. It merges steps that are too low to see, but none in the tail.
func steps(times []time.Duration, trials int) (points plotter.XYs) {
	const visible, tail = 200, 20
	stride, share := max(trials/visible, 1), 0.0
	for i, t := range times {
		if i%stride == 0 || i >= len(times)-tail {
			next := 100 * float64(i+1) / float64(trials)
			points = append(points, plotter.XY{X: milliseconds(t), Y: share}, plotter.XY{X: milliseconds(t), Y: next})
			share = next
		}
	}
	return points
}

const bins = 50

// histogram draws each series' outline over the same bins. Unfinished trials have a bar of their own, past the last.
func histogram(title string, series []*latency.Series) *figure {
	f := newFigure(title, timeLabel(series), "trials (%)")
	times, covered := timesOf(series)
	if covered.high == 0 {
		covered.include(series[0].Setup.Limit)
	}
	binned := covered.scale()
	edge := func(bin int) float64 { return binned.at(float64(bin) / bins) }
	const barFrom, barTo = bins + 4, bins + 8
	axis := binned
	for i, s := range series {
		share := func(count int) float64 { return 100 * float64(count) / float64(len(s.Trials)) }
		outline, rest := plotter.XYs{{X: edge(0)}}, times[i]
		for bin := range bins {
			count, _ := slices.BinarySearchFunc(rest, edge(bin+1), func(t time.Duration, end float64) int { return cmp.Compare(milliseconds(t), end) })
			outline, rest = append(outline, plotter.XY{X: edge(bin), Y: share(count)}, plotter.XY{X: edge(bin + 1), Y: share(count)}), rest[count:]
		}
		f.explain(label(s, len(times[i])), f.area(i, append(outline, plotter.XY{X: edge(bins)})))
		if top := share(len(s.Trials) - len(times[i])); top > 0 {
			f.area(i, plotter.XYs{{X: edge(barFrom)}, {X: edge(barFrom), Y: top}, {X: edge(barTo), Y: top}, {X: edge(barTo)}})
			axis.high = edge(barTo + 1)
		}
	}
	axis.applyTo(&f.plot.X)
	if axis != binned {
		ticks := f.plot.X.Tick.Marker.Ticks(binned.low, binned.high)
		f.plot.X.Tick.Marker = plot.ConstantTicks(append(ticks, plot.Tick{Value: edge((barFrom + barTo) / 2), Label: "unfinished"}))
	}
	scale{span: span{0, f.plot.Y.Max * 1.06}}.applyTo(&f.plot.Y)
	return f
}

func (f *figure) area(i int, outline plotter.XYs) plot.Thumbnailer {
	f.line(stroke(i), outline).FillColor = wash(i)
	return &plotter.Line{LineStyle: stroke(i)}
}
