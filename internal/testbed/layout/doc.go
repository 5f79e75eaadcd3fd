// Package layout has the tests that hold the source to the architecture, where the linter cannot.
package layout
