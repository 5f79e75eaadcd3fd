package files

import (
	"maps"
	"slices"

	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

// A Disk is the durable tree, and the changes that have not come to it.
type Disk struct {
	ext4    bool
	durable *tree.Tree
	visible *tree.Tree // as the program sees it, without the files' data

	names   []pending
	data    map[int64][]pending // by inode
	changed map[int64]Moment    // when each inode last was
	now     Moment
	cached  int // bytes in data
}

// A Moment counts the changes that have been made to a disk.
type Moment int64

type pending struct {
	tree.Change
	at       Moment
	replaced int64 // the inode that a rename took the name from, or zero
}

// Everything stands for all inodes in a sync.
const Everything = 0

// maxCached is the most unsynced data. Beyond it all is written, as a kernel does when it needs the memory.
const maxCached = 1 << 30

// New returns an empty disk.
func New(ext4 bool) *Disk {
	return &Disk{ext4: ext4, durable: tree.New(), visible: tree.New(), data: map[int64][]pending{}, changed: map[int64]Moment{}}
}

// Now returns the moment after the latest change.
func (d *Disk) Now() Moment { return d.now }

// Path returns the name that an inode has, or had last.
func (d *Disk) Path(inode int64) string {
	if n := d.visible.Inode(inode); n != nil {
		return n.Path()
	}
	return "."
}

// Apply makes a change, which is not yet durable.
func (d *Disk) Apply(c tree.Change) {
	d.now++
	d.changed[c.Inode] = d.now
	switch {
	case c.Op == tree.Make:
		d.durable.Apply(&c)
		d.visible.Apply(&c)
		if unsynced := d.data[c.Inode]; len(unsynced) > 0 { // They would set the time back.
			unsynced[len(unsynced)-1].At = c.At
		}
	case c.Op.IsOfNames():
		p := pending{Change: c, at: d.now}
		if dir := d.visible.Inode(c.To.Dir); dir != nil && dir.Entries[c.To.Name] != nil {
			p.replaced = dir.Entries[c.To.Name].Number
		}
		d.changed[c.From.Dir], d.changed[c.To.Dir] = d.now, d.now
		d.names = append(d.names, p)
		d.visible.Apply(&c)
	case d.durable.Inode(c.Inode) != nil:
		c.Data = slices.Clone(c.Data)
		d.data[c.Inode] = append(d.data[c.Inode], pending{Change: c, at: d.now})
		d.cached += len(c.Data)
	}
	if d.cached > maxCached {
		d.Sync(Everything, d.now)
	}
}

// Sync makes an inode durable as it was at a moment.
func (d *Disk) Sync(inode int64, until Moment) {
	if inode == Everything {
		for _, number := range d.dirtyFiles() {
			d.commitData(number, until)
		}
		d.commitNames(func(p *pending) bool { return p.at <= until })
		return
	}
	d.commitData(inode, until)
	switch n := d.visible.Inode(inode); {
	case d.ext4:
		d.commitNames(func(p *pending) bool { return p.at <= min(until, d.changed[inode]) })
	case n != nil && n.IsDir():
		d.commitNames(func(p *pending) bool { return p.at <= until && (p.From.Dir == inode || p.To.Dir == inode) })
	}
}

func (d *Disk) dirtyFiles() []int64 { return slices.Sorted(maps.Keys(d.data)) }

func (d *Disk) commitData(inode int64, until Moment) {
	changes := d.data[inode]
	for ; len(changes) > 0 && changes[0].at <= until; changes = changes[1:] {
		d.durable.Apply(&changes[0].Change)
		d.cached -= len(changes[0].Data)
	}
	d.data[inode] = changes
	if len(changes) == 0 {
		delete(d.data, inode)
	}
}

// Image yields the changes that make an empty tree into what a program finds when it starts.
func (d *Disk) Image(yield func(*tree.Change) bool) {
	for c := range d.durable.Changes {
		if !yield(c) {
			return
		}
	}
	unsynced := [][]pending{d.names}
	for _, inode := range d.dirtyFiles() {
		unsynced = append(unsynced, d.data[inode])
	}
	for _, changes := range unsynced {
		for i := range changes {
			if !yield(&changes[i].Change) {
				return
			}
		}
	}
}

// Reopen is for when the program has ended. The next one numbers new inodes from the highest that is left.
func (d *Disk) Reopen() {
	d.visible = tree.New()
	for c := range d.Image {
		if c.Op != tree.Write && c.Op != tree.Resize {
			d.visible.Apply(c)
		}
	}
}
