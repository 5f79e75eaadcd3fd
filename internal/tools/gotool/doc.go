// Package gotool runs the go command, with the toolchain and the settings that plain go would use in some folder.
package gotool
