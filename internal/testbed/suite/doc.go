// Package suite holds the tests that both modules run, each on its own targets.
package suite
