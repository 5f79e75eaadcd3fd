package seedfile

import (
	"bytes"
	"os"
	"strconv"
)

// A File holds one seed, as text.
type File struct {
	file *os.File
	line [20]byte
}

// Create makes the file, which must not exist.
func Create(path string) (*File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return In(file), nil
}

// In keeps the seed in a file that is open already, and need not have a name.
func In(file *os.File) *File { return &File{file: file} }

// Write replaces the seed. If that fails the run goes on: the seed is only needed if the process dies.
func (f *File) Write(seed uint64) {
	line := strconv.AppendUint(f.line[:0], seed, 10)
	for len(line) < len(f.line)-1 {
		line = append(line, ' ')
	}
	_, _ = f.file.WriteAt(append(line, '\n'), 0)
}

// Replace is Write for a run that no seed names: the file then holds its scenario.
func (f *File) Replace(scenario []byte) {
	_, _ = f.file.WriteAt(scenario, 0)
	_ = f.file.Truncate(int64(len(scenario)))
}

// Remove closes and deletes the file.
func (f *File) Remove() {
	_ = f.file.Close()
	_ = os.Remove(f.file.Name())
}

// Seed returns the seed that any process has last written, if one has.
func (f *File) Seed() (seed uint64, ok bool) {
	size, _ := f.file.ReadAt(f.line[:], 0) // What cannot be read is no seed.
	return parse(f.line[:size])
}

// Read returns the seed in a file, if there is one.
func Read(path string) (seed uint64, ok bool) {
	data, _ := os.ReadFile(path)
	return parse(data)
}

func parse(data []byte) (seed uint64, ok bool) {
	seed, err := strconv.ParseUint(string(bytes.TrimSpace(data)), 10, 64)
	return seed, err == nil
}
