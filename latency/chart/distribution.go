package chart

import (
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
		times = append(times, own)
		if len(own) > 0 {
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
			f.line(draw.LineStyle{Color: translucent(i), Width: publishedWidth}, behind)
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
		f.addToLegend(label(s, len(times[i])), f.line(stroke(i), points))
	}
	if slices.ContainsFunc(series, func(s *latency.Series) bool { return published(s) != nil }) {
		band := draw.LineStyle{Color: translucent(len(palette) - 1), Width: publishedWidth}
		f.addToLegend("published, p1 to p99", &plotter.Line{LineStyle: band})
	}
	if slices.ContainsFunc(series, func(s *latency.Series) bool { return s.Count(latency.Finished) < len(s.Trials) }) {
		f.addToLegend("given up at the limit", &plotter.Scatter{GlyphStyle: glyph(grey, unfinishedShape)})
	}
	axis.applyTo(&f.plot.X)
	const room = 2 // percent, so that a curve at 0 or at 100 is not hidden by the frame
	f.plot.Y.Min, f.plot.Y.Max = -room, 100+room
	f.plot.Y.Tick.Marker = plot.TickerFunc(linearTicks)
	return f
}

// steps returns the corners of an empirical distribution. It merges steps that are too low to see, but none in the tail.
func steps(times []time.Duration, trials int) (points plotter.XYs) {
	const (
		visible = 200 // steps that the eye can tell apart
		tail    = 20  // of the slowest trials
	)
	stride, share := max(trials/visible, 1), 0.0
	for i, t := range times {
		if i%stride == 0 || i >= len(times)-tail {
			next := percentOf(i+1, trials)
			points = append(points, plotter.XY{X: milliseconds(t), Y: share}, plotter.XY{X: milliseconds(t), Y: next})
			share = next
		}
	}
	return points
}
