//go:build linux

// Probe is many small programs. Its first argument names one.
//
// Those that are compared print what they see, and run on Linux too. They keep to the present folder, and to
// sockets of their own on the loopback interface.
package main

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"syscall"
	"time"
)

var programs = map[string]func(){}

func add(some map[string]func()) struct{} {
	for name, program := range some {
		programs[name] = program
	}
	return struct{}{}
}

func main() { programs[os.Args[1]]() }

func logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// see returns a function that prints the results of a call.
func see(label ...any) func(results ...any) {
	return func(results ...any) { logf("%s: %s", describe(label), describe(results)) }
}

func describe(values []any) string {
	var words []string
	for _, value := range values {
		switch value := value.(type) {
		case nil:
			words = append(words, "ok")
		case error:
			words = append(words, cause(value).Error())
		case []byte:
			words = append(words, excerpt(value))
		default:
			words = append(words, fmt.Sprint(value))
		}
	}
	return strings.Join(words, " ")
}

// cause leaves out what an error says of ports and folders.
func cause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}

func excerpt(data []byte) string {
	if len(data) > 40 {
		return fmt.Sprintf("(%d bytes, %08x)", len(data), crc32.ChecksumIEEE(data))
	}
	return fmt.Sprintf("%q", data)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func errorOf[T any](_ T, err error) error { return err }

// pattern returns bytes in which a piece that is missing or moved shows.
func pattern(length int) []byte {
	data := make([]byte, length)
	for i := range data {
		data[i] = byte(i + i>>8 + i>>16)
	}
	return data
}

// settle gives what has been sent the time to arrive, and other goroutines the time to block.
func settle() { time.Sleep(50 * time.Millisecond) }

func idle() { time.Sleep(1000 * time.Hour) }

func hostName() string { return must(os.Hostname()) }

func init() { syscall.Umask(0o022) }
