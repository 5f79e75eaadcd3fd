// Package traceback finds the code under test in the stacks that the Go runtime prints.
package traceback
