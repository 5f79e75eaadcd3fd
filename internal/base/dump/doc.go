// Package dump prints what a value holds, whatever its addresses and the order of its maps.
package dump
