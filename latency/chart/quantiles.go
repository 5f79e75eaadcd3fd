package chart

import (
	"cmp"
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
	var covered span
	censored := false
	for i, curve := range curves {
		points, colour := make([]plotter.XYs, len(drawnQuantiles)), stroke(i).Color
		for _, s := range curve {
			summary, x := s.Summary(), places[slices.Index(names, position(s))]
			for k, q := range drawnQuantiles {
				e, shape := q.of(&summary), q.shape
				covered.include(e.AtLeast)
				point := plotter.XY{X: x, Y: milliseconds(e.AtLeast)}
				if points[k] = append(points[k], point); e.Value == sim.Forever {
					shape, censored = unfinishedShape, true
				} else if e.Low > 0 && e.High != sim.Forever {
					covered.include(e.Low)
					covered.include(e.High)
					f.line(draw.LineStyle{Color: wash(i), Width: 4}, plotter.XYs{{X: x, Y: milliseconds(e.Low)}, {X: x, Y: milliseconds(e.High)}})
				}
				f.dots(glyph(colour, shape), plotter.XYs{point})
			}
		}
		for k := range points {
			slices.SortFunc(points[k], func(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) })
			f.line(draw.LineStyle{Color: colour, Width: 1, Dashes: dashes[k]}, points[k])
		}
		if curveNames[i] != "" {
			f.explain(curveNames[i], &plotter.Line{LineStyle: draw.LineStyle{Color: colour, Width: 3}})
		}
	}
	for k, q := range drawnQuantiles {
		f.explain(q.name, &plotter.Line{LineStyle: draw.LineStyle{Color: grey, Width: 1, Dashes: dashes[k]}}, &plotter.Scatter{GlyphStyle: glyph(grey, q.shape)})
	}
	if censored {
		f.explain("beyond the limit", &plotter.Scatter{GlyphStyle: glyph(grey, unfinishedShape)})
	}
	covered.scale().applyTo(&f.plot.Y)
	nameTicks(&f.plot.X, names, places)
	return f
}

// placesOf puts numbers that have one unit where they belong, and any other values side by side.
func placesOf(names []string) []float64 {
	numbers, ordinals, numeric := make([]float64, len(names)), make([]float64, len(names)), true
	unit := strings.TrimLeft(names[0], "0123456789.")
	for i, name := range names {
		digits, sameUnit := strings.CutSuffix(name, unit)
		n, err := strconv.ParseFloat(digits, 64)
		numbers[i], ordinals[i], numeric = n, float64(i), numeric && sameUnit && err == nil && math.Abs(n) <= math.MaxInt32
	}
	const finest = 25 // steps of the axis; numbers that are closer would be written over each other
	sorted := slices.Sorted(slices.Values(numbers))
	for i := 1; i < len(sorted); i++ {
		numeric = numeric && (sorted[i]-sorted[i-1])*finest > sorted[len(sorted)-1]-sorted[0]
	}
	if numeric {
		return numbers
	}
	return ordinals
}

func nameTicks(axis *plot.Axis, names []string, places []float64) {
	var ticks plot.ConstantTicks
	var widest vg.Length
	for i, name := range names {
		ticks = append(ticks, plot.Tick{Value: places[i], Label: text.Printable(name)})
		widest = max(widest, axis.Tick.Label.Width(name))
	}
	room := cmp.Or(slices.Max(places)-slices.Min(places), 1) / float64(2*len(names))
	axis.Min, axis.Max, axis.Tick.Marker = slices.Min(places)-room, slices.Max(places)+room, ticks
	if widest*vg.Length(len(names)) > plotWidth*0.8 {
		axis.Tick.Label.Rotation, axis.Tick.Label.XAlign, axis.Tick.Label.YAlign = math.Pi/6, draw.XRight, draw.YTop
	}
}
