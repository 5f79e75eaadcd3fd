// Package cputime reads the processor time of this process, the unit of every speed figure.
package cputime
