package main

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A wal is a write-ahead log, with a line for each write.
type wal struct {
	file    *os.File
	durable bool
}

func record(key, value string) string {
	text := fmt.Sprintf("%q %q", key, value)
	return fmt.Sprintf("%s %08x\n", text, crc32.ChecksumIEEE([]byte(text)))
}

func (w *wal) append(key, value string) error {
	if _, err := w.file.WriteString(record(key, value)); err != nil || !w.durable {
		return err
	}
	return w.file.Sync()
}

// openWAL returns what a log holds, and writes the log anew. That drops a torn tail. It also makes durable
// what the last process wrote and did not sync, which clients are about to read.
func openWAL(path string, durable bool) (*wal, map[string]string, error) {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	values := replay(string(old))
	var compact strings.Builder
	for key, value := range values {
		compact.WriteString(record(key, value))
	}
	file, err := replace(path, compact.String())
	return &wal{file, durable}, values, err
}

// replay stops at the first damaged line. Each is synced before the next is written, so that one was never acknowledged.
func replay(log string) map[string]string {
	values := map[string]string{}
	for _, line := range strings.SplitAfter(log, "\n") {
		var key, value string
		if _, err := fmt.Sscanf(line, "%q %q", &key, &value); err != nil || line != record(key, value) {
			break
		}
		values[key] = value
	}
	return values
}

// replace leaves either the old file or the new one, whenever the power fails.
func replace(path, contents string) (*os.File, error) {
	file, err := os.Create(path + ".new")
	if err != nil {
		return nil, err
	}
	if _, err := file.WriteString(contents); err != nil {
		return nil, err
	}
	if err := file.Sync(); err != nil {
		return nil, err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return nil, err
	}
	// A name is durable only once its folder has been synced.
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return file, folder.Sync()
}
