package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

const usualMode fs.FileMode = 0o666

// Write replaces the file at path, or at the end of its links, by data. The file keeps its mode, and a new one
// gets what the umask allows. A device or a pipe is simply written to.
func Write(path string, data []byte) error {
	if err := write(path, data); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, cause(err))
	}
	return nil
}

func write(path string, data []byte) error {
	old, _ := os.Stat(path) // If there is trouble, writing meets it too.
	if old != nil && !old.Mode().IsRegular() {
		return os.WriteFile(path, data, usualMode)
	}
	path, err := Resolve(path)
	if err != nil {
		return err
	}
	err = replace(path, data, old, newDraft)
	if errors.Is(err, errNameless) {
		return replace(path, data, old, newNamedDraft)
	}
	return err
}

func replace(path string, data []byte, old fs.FileInfo, begin func(string, fs.FileMode) (*draft, error)) error {
	mode := usualMode
	if old != nil {
		mode = old.Mode()
	}
	d, err := begin(filepath.Dir(path), mode.Perm())
	if err != nil {
		return err
	}
	defer d.discard()
	if _, err := d.file.Write(data); err != nil {
		return err
	}
	if old != nil {
		_ = d.file.Chmod(mode) // The umask may have taken some of it. A file system with no modes refuses.
	}
	return d.moveTo(path)
}

// Probe finds out whether files can be written in a folder, and leaves none.
func Probe(dir string) error {
	d, err := newDraft(dir, 0o600)
	if err != nil {
		return cause(err)
	}
	d.discard()
	return nil
}

// Resolve returns a path with no links in it for the file that Write would make or replace.
// The file need not exist, but its folder must.
func Resolve(path string) (string, error) {
	const mostLinks = 255
	for range mostLinks {
		// Nothing may be cleaned before links are followed: link/.. is not the folder that holds the link.
		dir, name := filepath.Split(path)
		resolved, err := filepath.EvalSymlinks(cmp.Or(dir, "."))
		if errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("there is no folder %s", filepath.Clean(dir))
		}
		if err != nil {
			return "", err
		}
		path = filepath.Join(resolved, name)
		target, _ := os.Readlink(path) // It fails for all but a link.
		switch {
		case target == "":
			return path, nil
		case filepath.IsAbs(target):
			path = target
		default:
			path = resolved + string(filepath.Separator) + target
		}
	}
	return "", errors.New("its links lead in a circle")
}

// cause takes the name of a draft, which means nothing to a user, out of an error.
func cause(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	if inner, ok := errors.AsType[*os.LinkError](err); ok {
		return inner.Err
	}
	return err
}
