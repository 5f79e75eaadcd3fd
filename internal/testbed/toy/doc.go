// Package toy is a target for the tests of reports: a store with no consensus at all, whose every word is hostile.
package toy
