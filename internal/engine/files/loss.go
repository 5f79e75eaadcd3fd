package files

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

// A Loss is what a power failure took.
type Loss struct {
	Changes int // that were not synced, and are not whole
	files   []lostData
	names   []string // in words
}

type lostData struct {
	path       string
	bytes      int
	sequential bool // each write began where the one before ended
	torn       bool
}

func (l *Loss) addFile(path string, changes []pending, torn bool) {
	lost := lostData{path: path, sequential: true, torn: torn}
	var end int64
	for _, c := range changes {
		if c.Op == tree.Write {
			lost.sequential = lost.sequential && (lost.bytes == 0 || c.Offset == end)
			lost.bytes += len(c.Data)
			end = c.Offset + int64(len(c.Data))
		}
	}
	l.Changes += len(changes)
	l.files = append(l.files, lost)
}

func (l *Loss) addName(d *Disk, p *pending) {
	from, to := path.Join(d.Path(p.From.Dir), p.From.Name), path.Join(d.Path(p.To.Dir), p.To.Name)
	l.Changes++
	switch p.Op {
	case tree.Link:
		l.names = append(l.names, "the name "+to)
	case tree.Unlink:
		l.names = append(l.names, "the removal of "+from)
	default:
		l.names = append(l.names, "the renaming of "+from+" to "+to)
	}
}

// String names the files that lost most, and the first change of names that was lost. It is empty if nothing was.
func (l Loss) String() string {
	const filesNamed = 2
	files := slices.SortedStableFunc(slices.Values(l.files), func(a, b lostData) int { return cmp.Compare(b.bytes, a.bytes) })
	var parts []string
	for _, f := range files[:min(len(files), filesNamed)] {
		parts = append(parts, f.String())
	}
	if others := len(files) - filesNamed; others > 0 {
		parts = append(parts, "writes to "+text.Count(others, "more file"))
	}
	if len(l.names) > 0 {
		parts = append(parts, l.names[0])
	}
	if others := len(l.names) - 1; others > 0 {
		parts = append(parts, text.Count(others, "later change")+" of names")
	}
	switch last := len(parts) - 1; {
	case last < 0:
		return ""
	case last > 0:
		return strings.Join(parts[:last], ", ") + " and " + parts[last] + " were not synced"
	case len(files) == 0 || files[0].bytes <= 1:
		return parts[0] + " was not synced"
	}
	return parts[0] + " were not synced"
}

func (f lostData) String() string {
	words := size(f.bytes) + " written to " + f.path
	switch {
	case f.bytes == 0:
		return "the size of " + f.path
	case f.sequential:
		words = "the last " + size(f.bytes) + " of " + f.path
	}
	if f.torn {
		words += " (kept in part)"
	}
	return words
}

func size(bytes int) string {
	switch {
	case bytes < 2<<10:
		return text.Count(bytes, "byte")
	case bytes < 2<<20:
		return fmt.Sprintf("%d KB", bytes>>10)
	}
	return fmt.Sprintf("%d MB", bytes>>20)
}
