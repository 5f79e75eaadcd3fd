// Package wording puts single events into English, in the words of one target: its names for epoch, leader and index,
// and the texts of its marks. The trace, the story and the page all use it, so an event reads the same in each.
package wording
