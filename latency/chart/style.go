package chart

import (
	"image/color"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Sizes, in points.
const (
	plotWidth  vg.Length = 480
	plotHeight vg.Length = 230
	margin     vg.Length = 10
	lineHeight vg.Length = 14

	titleSize vg.Length = 12
	labelSize vg.Length = 10
	smallSize vg.Length = 9

	legendPadding     vg.Length = 3
	legendSampleWidth vg.Length = 26

	publishedWidth vg.Length = 5 // of the band behind a curve
	intervalWidth  vg.Length = 4 // of a confidence interval
)

var (
	white = color.Gray{Y: 0xff}
	faint = color.Gray{Y: 0xe8}
	grey  = color.Gray{Y: 0x55}
)

// palette is Okabe and Ito's, without the yellow, which is lost on white.
var palette = []color.NRGBA{
	{R: 0x00, G: 0x72, B: 0xb2, A: 0xff},
	{R: 0xd5, G: 0x5e, B: 0x00, A: 0xff},
	{R: 0x00, G: 0x9e, B: 0x73, A: 0xff},
	{R: 0xcc, G: 0x79, B: 0xa7, A: 0xff},
	{R: 0xe6, G: 0x9f, B: 0x00, A: 0xff},
	{R: 0x56, G: 0xb4, B: 0xe9, A: 0xff},
	{R: 0x00, G: 0x00, B: 0x00, A: 0xff},
}

var dashes = [][]vg.Length{nil, {5, 2}, {1.5, 2}, {5, 2, 1.5, 2}}

// stroke returns the line of the ith series. Once the colours have run out, dashes tell series apart.
func stroke(i int) draw.LineStyle {
	return draw.LineStyle{Color: palette[i%len(palette)], Width: 1.3, Dashes: dashes[i/len(palette)%len(dashes)]}
}

// translucent returns the ith colour, nearly transparent.
func translucent(i int) color.Color {
	c := palette[i%len(palette)]
	c.A = 0x48
	return c
}

func glyph(c color.Color, shape draw.GlyphDrawer) draw.GlyphStyle {
	return draw.GlyphStyle{Color: c, Radius: 3, Shape: shape}
}

// unfinishedShape marks a value that is only known to lie beyond the limit.
var unfinishedShape = draw.CrossGlyph{}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func captionStyle() draw.TextStyle {
	return draw.TextStyle{Color: grey, Font: sans(smallSize), Handler: plot.DefaultTextHandler}
}
