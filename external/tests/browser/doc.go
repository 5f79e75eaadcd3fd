// Package browser has the tests that drive the page of a run in Chromium.
package browser
