package files

import (
	"github.com/quorumsim/quorumsim/internal/guest/tree"
	"github.com/quorumsim/quorumsim/sim"
)

// SectorSize is what a disk writes whole or not at all.
const SectorSize = 512

// PowerOff loses what is not durable: all of it or, given dice, a part.
func (d *Disk) PowerOff(dice *sim.Rand) Loss {
	var loss Loss
	if dice != nil {
		d.commitNames(d.chooseNames(dice))
	}
	for _, p := range d.names {
		loss.addName(d, &p)
	}
	for _, inode := range d.dirtyFiles() {
		changes := d.data[inode]
		whole, some := false, false
		if dice != nil {
			whole, some = d.tear(changes, dice)
		}
		if !whole {
			loss.addFile(d.Path(inode), changes, some)
		}
	}
	d.names, d.cached = nil, 0
	clear(d.data)
	clear(d.changed)
	d.forgetUnreachable()
	return loss
}

// chooseNames draws which changes of names have reached the disk: the first few or, without a journal, any.
func (d *Disk) chooseNames(dice *sim.Rand) func(*pending) bool {
	if !d.ext4 && dice.OneIn(2) {
		return func(*pending) bool { return dice.OneIn(2) }
	}
	var until Moment
	if count := dice.IntN(len(d.names) + 1); count > 0 {
		until = d.names[count-1].at
	}
	return func(p *pending) bool { return p.at <= until }
}

// tear makes a part of one file's changes durable, and reports whether that is the whole, and whether it is any.
func (d *Disk) tear(changes []pending, dice *sim.Rand) (whole, some bool) {
	// All before begun have reached the disk whole. None from reached on have.
	reached := sim.Pick(dice, 0, len(changes), len(changes), dice.IntN(len(changes)+1), dice.IntN(len(changes)+1))
	inOrder := dice.OneIn(2)
	begun := d.afterLastCut(changes[:reached])
	if inOrder {
		begun = max(begun, reached-1)
	}
	for i := range changes[:begun] {
		d.durable.Apply(&changes[i].Change)
	}
	if begun == reached {
		return reached == len(changes), reached > 0
	}
	if inOrder {
		whole = d.keepFirstSectors(changes[begun].Change, dice)
	} else {
		whole = d.keepAnySectors(changes[begun:reached], dice)
	}
	return whole && reached == len(changes), true
}

// afterLastCut returns how many of a file's changes there are up to the last that makes it shorter.
func (d *Disk) afterLastCut(changes []pending) (count int) {
	var size int64
	for i, c := range changes {
		if i == 0 {
			size = d.durable.Inode(c.Inode).Size
		}
		if c.Op == tree.Resize && c.Offset < size {
			size, count = c.Offset, i+1
		}
		size = max(size, c.Offset+int64(len(c.Data)))
	}
	return count
}

// sectors yields a write in pieces, one for each sector.
func sectors(c tree.Change) (pieces []tree.Change) {
	for rest := c.Data; len(rest) > 0; rest = rest[len(c.Data):] {
		c.Data = rest[:min(len(rest), int(SectorSize-c.Offset%SectorSize))]
		pieces = append(pieces, c)
		c.Offset += int64(len(c.Data))
	}
	return pieces
}

func (d *Disk) keepFirstSectors(c tree.Change, dice *sim.Rand) (whole bool) {
	pieces := sectors(c)
	if len(pieces) == 0 {
		pieces = append(pieces, c)
	}
	kept := 1 + dice.IntN(len(pieces))
	for i := range pieces[:kept] {
		d.durable.Apply(&pieces[i])
	}
	return kept == len(pieces)
}

// keepAnySectors gives a file the size that some changes do, and each of its sectors the first few of them.
func (d *Disk) keepAnySectors(changes []pending, dice *sim.Rand) (whole bool) {
	n := d.durable.Inode(changes[0].Inode)
	oldSize := n.Size
	size := oldSize
	counts := map[int64]int{} // by sector, of the changes that reach it
	whole = true
	for i, c := range changes {
		size = max(size, c.Offset+int64(len(c.Data)))
		for _, piece := range sectors(c.Change) {
			sector := piece.Offset / SectorSize
			if _, drawn := counts[sector]; !drawn {
				counts[sector] = sim.Pick(dice, 0, len(changes), len(changes), dice.IntN(len(changes)+1))
			}
			// On ext4 a file grows only when its new data is on the disk.
			appended := d.ext4 && (sector+1)*SectorSize > oldSize
			if i < counts[sector] || appended {
				d.durable.Apply(&piece)
			} else {
				whole = false
			}
		}
	}
	d.durable.Apply(&tree.Change{Op: tree.Resize, Inode: n.Number, At: changes[len(changes)-1].At, Offset: size})
	return whole
}

// forgetUnreachable removes what has no path any more.
func (d *Disk) forgetUnreachable() {
	reachable := map[int64]bool{}
	for n := range d.durable.Inode(tree.Root).Walk {
		reachable[n.Number] = true
	}
	for _, number := range d.durable.Numbers() {
		if reachable[number] {
			continue
		}
		dir := d.durable.Inode(number)
		for _, name := range dir.Names() { // A file in it may have another name.
			dir.Entries[name].Links--
		}
		d.durable.Forget(number)
	}
}

// Flip inverts one bit of the durable data of a file that matches a pattern. It reports false if there is none.
func (d *Disk) Flip(pattern string, dice *sim.Rand) (path string, offset int64, found bool) {
	var candidates []*tree.Inode
	for n := range d.durable.Inode(tree.Root).Walk {
		if n.Blocks() > 0 && tree.Matches(pattern, d.Path(n.Number)) {
			candidates = append(candidates, n)
		}
	}
	if len(candidates) == 0 {
		return "", 0, false
	}
	n := sim.Pick(dice, candidates...)
	var value byte
	seen := 0
	for start, data := range n.Extents {
		seen += len(data)
		if at := dice.IntN(seen); at < len(data) { // Each byte so far is now as likely as any other.
			offset, value = start+int64(at), data[at]
		}
	}
	d.durable.Apply(&tree.Change{Op: tree.Write, Inode: n.Number, At: n.Modified, Offset: offset, Data: []byte{value ^ 1<<dice.IntN(8)}})
	return d.Path(n.Number), offset, true
}
