package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/atomicfile"
)

// An output is a file that a flag asks for. With no path, it is not wanted.
type output struct {
	flag, path string
	extensions []string // of the files that it may replace
}

func scenarioOutput(path string) output { return output{"--save", path, []string{".yaml", ".yml"}} }
func pageOutput(path string) output     { return output{"--html", path, []string{".html", ".htm"}} }
func tableOutput(path string) output    { return output{"--csv", path, []string{".csv"}} }

// formattedOutput is one whose name chooses its format, and has been found to name one.
func formattedOutput(flag, path string) output {
	return output{flag, path, []string{strings.ToLower(filepath.Ext(path))}}
}

// checkOutputs is the one place that decides what a command may write, and is called before any work is done.
// No output may replace an input, another output or a file of another kind, by any spelling of its path.
//
// The input - is standard input. The folder, if there is one, is --out: scenarios are saved there under names not yet taken.
func checkOutputs(inputs []string, folder *string, outputs ...output) error {
	taken := placesInUse(inputs)
	for _, o := range outputs {
		if o.path == "" {
			continue
		}
		p, err := o.locate()
		if err != nil {
			return fmt.Errorf("%s: cannot write %s: %w", o.flag, o.path, err)
		}
		if p.info != nil && !p.info.Mode().IsRegular() {
			continue // A device or a pipe is written to, and not replaced.
		}
		if err := o.checkPlace(p, taken); err != nil {
			return err
		}
		taken = append(taken, p)
	}
	if folder == nil {
		return nil
	}
	return checkFolder(folder, taken)
}

// checkBeside checks that a result can be saved beside its input, under a name not yet taken.
func checkBeside(input string) error {
	dir, _ := filepath.Split(input)
	if err := atomicfile.Probe(cmp.Or(dir, ".")); err != nil {
		return fmt.Errorf("cannot write beside %s: %w; name a file with --save", input, err)
	}
	return nil
}

// A place is a file, or where one will be.
type place struct {
	role string      // the flag or stream that writes it; nothing for an input
	path string      // with no links in it, if it is an output
	info fs.FileInfo // nil if it does not exist yet
}

// placesInUse returns the files that are in use before any output is written.
func placesInUse(inputs []string) (places []place) {
	streams := []struct {
		role string
		file *os.File
	}{{"standard output", os.Stdout}, {"standard error", os.Stderr}}
	for _, stream := range streams {
		if info, err := stream.file.Stat(); err == nil {
			places = append(places, place{role: stream.role, info: info})
		}
	}
	for _, path := range inputs {
		if info, err := os.Stat(path); err == nil {
			places = append(places, place{info: info})
		}
		if info, err := os.Stdin.Stat(); err == nil && path == "-" {
			places = append(places, place{info: info})
		}
	}
	return places
}

func (p place) is(other place) bool {
	if p.info != nil || other.info != nil {
		return p.info != nil && other.info != nil && os.SameFile(p.info, other.info)
	}
	name, otherName := filepath.Base(p.path), filepath.Base(other.path)
	ignoresCase := runtime.GOOS == "darwin" || runtime.GOOS == "windows"
	sameName := name == otherName || ignoresCase && strings.EqualFold(name, otherName)
	return sameName && sameFolder(filepath.Dir(p.path), filepath.Dir(other.path))
}

func sameFolder(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (o output) locate() (place, error) {
	info, err := os.Stat(o.path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return place{}, errors.Unwrap(err)
	case info.IsDir():
		return place{}, errors.New("it is a folder")
	case !info.Mode().IsRegular():
		return place{info: info}, nil
	}
	path, err := atomicfile.Resolve(o.path)
	return place{role: o.flag, path: path, info: info}, err
}

func (o output) checkPlace(p place, taken []place) error {
	if at := slices.IndexFunc(taken, p.is); at >= 0 {
		if other := taken[at].role; other != "" {
			return fmt.Errorf("%s and %s name the same file, %s; each needs one of its own", o.flag, other, o.path)
		}
		return fmt.Errorf("%s would overwrite %s, which is the input; name another file", o.flag, o.path)
	}
	// An empty file, such as mktemp makes, has nothing to lose.
	if p.info != nil && p.info.Size() > 0 && !slices.Contains(o.extensions, strings.ToLower(filepath.Ext(p.path))) {
		return fmt.Errorf("%s would overwrite %s, which is not a %s file; name another file",
			o.flag, p.path, strings.Join(o.extensions, " or "))
	}
	if err := atomicfile.Probe(filepath.Dir(p.path)); err != nil {
		return fmt.Errorf("%s: cannot write %s: %w", o.flag, o.path, err)
	}
	return nil
}

// checkFolder checks --out, and respells it if joining a name to it would lead elsewhere, as with link/../name.
func checkFolder(folder *string, taken []place) error {
	// The folder is made only when there is something to save, so the nearest one that exists is tried.
	existing, missing := splitAtMissing(*folder)
	resolved, err := filepath.EvalSymlinks(existing)
	info, statErr := os.Stat(existing)
	if *folder == "" || err != nil || statErr != nil || !info.IsDir() {
		return fmt.Errorf("--out %q is not a folder", *folder)
	}
	if slices.Contains(missing, "..") {
		return fmt.Errorf("--out %q leads through %s, which does not exist", *folder, missing[0])
	}
	if err := atomicfile.Probe(resolved); err != nil {
		return fmt.Errorf("cannot write in %s: %w; name another folder with --out", filepath.Clean(existing), err)
	}
	for _, p := range taken {
		switch {
		case p.path == "":
		case missing != nil && p.is(place{path: filepath.Join(resolved, missing[0])}):
			return fmt.Errorf("%s names %s, which --out needs as a folder", p.role, p.path)
		case missing == nil && strings.EqualFold(filepath.Ext(p.path), ".yaml") && sameFolder(resolved, filepath.Dir(p.path)):
			return fmt.Errorf("%s names %s, and the .yaml files in --out are for scenarios", p.role, p.path)
		}
	}
	if !sameFolder(existing, filepath.Clean(existing)) {
		*folder = filepath.Join(resolved, filepath.Join(missing...))
	}
	return nil
}

// splitAtMissing returns the longest start of a path that exists, if only as a dangling link, and the names after it.
func splitAtMissing(path string) (existing string, missing []string) {
	for path != "" {
		parent, name := filepath.Split(strings.TrimRight(filepath.ToSlash(path), "/"))
		if _, err := os.Lstat(parent + name); !errors.Is(err, fs.ErrNotExist) || name == "" {
			return path, missing
		}
		path, missing = parent, slices.Insert(missing, 0, name)
	}
	return ".", missing
}
