package files

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

// commitNames makes some of the pending changes of names durable, with those that they rest on.
func (d *Disk) commitNames(wanted func(*pending) bool) {
	kept := d.withPrerequisites(wanted)
	var rest []pending
	var removed []int64
	for i, p := range d.names {
		if !kept[i] {
			rest = append(rest, p)
			continue
		}
		if d.ext4 && p.replaced != 0 {
			d.commitData(p.Inode, p.at)
		}
		d.durable.Apply(&p.Change)
		if gone := p.removes(); gone != 0 {
			removed = append(removed, gone)
		}
	}
	d.names = rest
	for _, inode := range removed {
		d.forgetIfNameless(inode)
	}
}

// removes returns the inode that loses a name for good, or zero.
func (p *pending) removes() int64 {
	if p.Op == tree.Unlink {
		return p.Inode
	}
	return p.replaced
}

// withPrerequisites says of each pending change of names whether it is wanted, or a later one that is rests on it.
func (d *Disk) withPrerequisites(wanted func(*pending) bool) []bool {
	kept := make([]bool, len(d.names))
	entries, emptied := map[tree.Entry]bool{}, map[int64]bool{}
	folderMoved := false // Folders move in order, or they could come to be inside each other.
	for i := range slices.Backward(d.names) {
		p := &d.names[i]
		movesFolder := p.Op == tree.Rename && d.visible.Inode(p.Inode).IsDir()
		kept[i] = wanted(p) || entries[p.From] || entries[p.To] || emptied[p.From.Dir] || emptied[p.To.Dir] || movesFolder && folderMoved
		if !kept[i] {
			continue
		}
		entries[p.From], entries[p.To], emptied[p.removes()] = true, true, true
		delete(entries, tree.Entry{})
		delete(emptied, 0)
		folderMoved = folderMoved || movesFolder
	}
	return kept
}

// forgetIfNameless frees an inode that no crash can bring back.
func (d *Disk) forgetIfNameless(inode int64) {
	n := d.durable.Inode(inode)
	isPending := slices.ContainsFunc(d.names, func(p pending) bool { return p.Inode == inode })
	if n == nil || n.Links > 0 || isPending {
		return
	}
	for _, p := range d.data[inode] {
		d.cached -= len(p.Data)
	}
	delete(d.data, inode)
	d.durable.Forget(inode)
}

// Preload puts files on the disk, by their paths, and makes them durable.
func (d *Disk) Preload(contents map[string]string, date int64) {
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		folders, base := path.Split(path.Clean(name))
		dir := d.visible.Inode(tree.Root)
		for folder := range strings.FieldsFuncSeq(folders, func(r rune) bool { return r == '/' }) {
			dir = d.entry(dir, folder, tree.Directory|0o755, date)
		}
		file := d.entry(dir, base, tree.Regular|0o644, date)
		d.Apply(tree.Change{Op: tree.Write, Inode: file.Number, At: date, Data: []byte(contents[name])})
	}
	d.Sync(Everything, d.now)
}

// entry returns an entry of a folder, which it makes if need be.
func (d *Disk) entry(dir *tree.Inode, name string, mode uint32, date int64) *tree.Inode {
	if dir.Entries[name] == nil {
		number := d.visible.Next()
		d.Apply(tree.Change{Op: tree.Make, Inode: number, At: date, Mode: mode})
		d.Apply(tree.Change{Op: tree.Link, Inode: number, At: date, To: tree.Entry{Dir: dir.Number, Name: name}})
	}
	return dir.Entries[name]
}
