// Package program builds a simrun that holds some targets, from the packages that export them.
//
// The program is a module of its own, which is written for each build, so that nobody's go.mod or go.sum is edited.
// It takes quorumsim from where this simrun came from, and every other module of a target at the very version, or from the
// very folder, that the target's own module builds with.
//
// It also builds the main packages that a target file names. Those are built in their own modules.
//
// Programs are kept in a cache. One is used again only if the toolchain, its settings, and the contents of every file
// outside the toolchain and the module cache are as they were.
package program
