// Package page draws a run as one HTML file that works offline: a space-time diagram with a lane for each node and
// client, the story of its failure, every node's state at every step, and porcupine's picture of the history.
//
// The run travels in the page as compressed data, and the script puts it on the screen only as text, never as markup.
package page
