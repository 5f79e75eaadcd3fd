// Package kit keeps a target file together with the programs and files that it names, so that it is built once.
//
// A command hands its kits to its workers, and `simrun build` and the zoo pack them into an executable.
// Neither then needs the go command or the source, and an edit in the middle of a campaign changes nothing.
package kit
