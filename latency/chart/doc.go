// Package chart plots latency series: their distributions, their histograms, and their quantiles against a swept value.
//
// Trials that did not finish are drawn too. An axis is logarithmic where the data span a wide range. The colours are
// Okabe and Ito's, which the colour-blind can tell apart. The same series give the same SVG and PNG, byte for byte.
package chart
