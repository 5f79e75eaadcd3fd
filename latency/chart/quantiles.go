package chart

import (
	"cmp"
	"image/color"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/latency"
	"github.com/quorumsim/quorumsim/sim"
)

var drawnQuantiles = []struct {
	name  string
	of    func(*latency.Summary) latency.Estimate
	shape draw.GlyphDrawer
}{
	{"p50", func(s *latency.Summary) latency.Estimate { return s.P50 }, draw.CircleGlyph{}},
	{"p95", func(s *latency.Summary) latency.Estimate { return s.P95 }, draw.TriangleGlyph{}},
	{"p99", func(s *latency.Summary) latency.Estimate { return s.P99 }, draw.SquareGlyph{}},
}

// position is what a series stands at on the horizontal axis.
func position(s *latency.Series) string { return cmp.Or(s.Value, s.Name) }

// quantiles draws p50, p95 and p99 against the swept value, with a colour for each curve.
func quantiles(series []*latency.Series) *figure {
	f := newFigure("Quantiles, with 95% confidence intervals", series[0].Swept, timeLabel(series))
	names, _ := groupBy(series, position)
	places := placesOf(names)
	curveNames, curves := groupBy(series, func(s *latency.Series) string { return s.Curve })
	p := &quantilePlot{figure: f, names: names, places: places}
	for i, curve := range curves {
		p.drawCurve(i, curve)
		if curveNames[i] != "" {
			f.addToLegend(curveNames[i], &plotter.Line{LineStyle: draw.LineStyle{Color: stroke(i).Color, Width: 3}})
		}
	}
	for k, q := range drawnQuantiles {
		line := &plotter.Line{LineStyle: quantileStroke(grey, k)}
		f.addToLegend(q.name, line, &plotter.Scatter{GlyphStyle: glyph(grey, q.shape)})
	}
	if p.beyondLimit {
		f.addToLegend("beyond the limit", &plotter.Scatter{GlyphStyle: glyph(grey, unfinishedShape)})
	}
	p.covered.scale().applyTo(&f.plot.Y)
	nameTicks(&f.plot.X, names, places)
	return f
}

// A quantilePlot is that figure while it is being drawn.
type quantilePlot struct {
	*figure
	names  []string  // along the horizontal axis
	places []float64 // of the names

	covered     span
	beyondLimit bool // some quantile falls on an unfinished trial
}

func quantileStroke(c color.Color, quantile int) draw.LineStyle {
	return draw.LineStyle{Color: c, Width: 1, Dashes: dashes[quantile]}
}

// drawCurve draws a line through some series for each quantile, in the ith colour.
func (p *quantilePlot) drawCurve(i int, curve []*latency.Series) {
	lines := make([]plotter.XYs, len(drawnQuantiles))
	for _, s := range curve {
		summary := s.Summary()
		x := p.places[slices.Index(p.names, position(s))]
		for k, q := range drawnQuantiles {
			point := p.drawEstimate(i, x, q.of(&summary), q.shape)
			lines[k] = append(lines[k], point)
		}
	}
	for k, points := range lines {
		slices.SortFunc(points, func(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) })
		p.line(quantileStroke(stroke(i).Color, k), points)
	}
}

// drawEstimate draws one quantile, with its confidence interval if that is bounded, and returns its point.
func (p *quantilePlot) drawEstimate(i int, x float64, e latency.Estimate, shape draw.GlyphDrawer) plotter.XY {
	p.covered.include(e.AtLeast)
	switch {
	case e.Value == sim.Forever:
		shape = unfinishedShape
		p.beyondLimit = true
	case e.Low > 0 && e.High != sim.Forever:
		p.covered.include(e.Low)
		p.covered.include(e.High)
		interval := plotter.XYs{{X: x, Y: milliseconds(e.Low)}, {X: x, Y: milliseconds(e.High)}}
		p.line(draw.LineStyle{Color: translucent(i), Width: intervalWidth}, interval)
	}
	point := plotter.XY{X: x, Y: milliseconds(e.AtLeast)}
	p.dots(glyph(stroke(i).Color, shape), plotter.XYs{point})
	return point
}

// placesOf puts numbers that have one unit where they belong, and any other values side by side.
func placesOf(names []string) []float64 {
	numbers := numbersOf(names)
	if numbers != nil && farEnoughApart(numbers) {
		return numbers
	}
	places := make([]float64, len(names))
	for i := range places {
		places[i] = float64(i)
	}
	return places
}

// numbersOf returns nil unless all the names are numbers with the same unit.
func numbersOf(names []string) (numbers []float64) {
	unit := strings.TrimLeft(names[0], "0123456789.")
	for _, name := range names {
		digits, sameUnit := strings.CutSuffix(name, unit)
		n, err := strconv.ParseFloat(digits, 64)
		if !sameUnit || err != nil || math.IsNaN(n) || math.Abs(n) > math.MaxInt32 {
			return nil
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// farEnoughApart reports whether labels at these places would not be written over each other.
func farEnoughApart(numbers []float64) bool {
	const mostLabels = 25 // that fit along the axis
	sorted := slices.Sorted(slices.Values(numbers))
	length := sorted[len(sorted)-1] - sorted[0]
	for i := 1; i < len(sorted); i++ {
		if (sorted[i]-sorted[i-1])*mostLabels <= length {
			return false
		}
	}
	return true
}

func nameTicks(axis *plot.Axis, names []string, places []float64) {
	var ticks plot.ConstantTicks
	var widest vg.Length
	for i, name := range names {
		ticks = append(ticks, plot.Tick{Value: places[i], Label: text.Printable(name)})
		widest = max(widest, axis.Tick.Label.Width(name))
	}
	room := cmp.Or(slices.Max(places)-slices.Min(places), 1) / float64(2*len(names))
	axis.Min = slices.Min(places) - room
	axis.Max = slices.Max(places) + room
	axis.Tick.Marker = ticks
	const axisWidth = 0.8 * plotWidth // The rest is the other axis and its labels.
	if widest*vg.Length(len(names)) > axisWidth {
		slanted := &axis.Tick.Label
		slanted.Rotation = math.Pi / 6
		slanted.XAlign, slanted.YAlign = draw.XRight, draw.YTop
	}
}
