// Package seedfile keeps the seed that a process is running in a file, where it outlives the process.
package seedfile
