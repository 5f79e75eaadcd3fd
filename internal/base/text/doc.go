// Package text words errors and keeps users' text from acting on a terminal.
package text
