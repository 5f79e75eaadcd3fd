package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A draft is a file's new contents, in its folder. Where the system allows, it has no name until it is complete,
// so that a process that is killed leaves nothing behind.
type draft struct {
	file  *os.File
	path  string
	named bool // it is at path
}

// errNameless is from a system that makes files with no name, but cannot give them one.
var errNameless = errors.New("cannot name a new file")

func draftPath(dir string) string { return filepath.Join(dir, ".quorumsim-"+rand.Text()) }

func newDraft(dir string, mode fs.FileMode) (*draft, error) {
	file, err := createUnnamed(dir, mode)
	if err != nil {
		return newNamedDraft(dir, mode)
	}
	return &draft{file: file, path: draftPath(dir)}, nil
}

func newNamedDraft(dir string, mode fs.FileMode) (*draft, error) {
	path := draftPath(dir)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	return &draft{file: file, path: path, named: true}, nil
}

func (d *draft) moveTo(path string) error {
	if err := d.file.Sync(); err != nil {
		return err
	}
	if !d.named {
		if err := giveName(d.file, d.path); err != nil {
			return errNameless
		}
		d.named = true
	}
	if err := d.file.Close(); err != nil {
		return err
	}
	return os.Rename(d.path, path)
}

// discard does nothing to a draft that has replaced its file.
func (d *draft) discard() {
	_ = d.file.Close()
	if d.named {
		_ = os.Remove(d.path)
	}
}
