package tree

import (
	"maps"
	"slices"
)

// PageSize is the unit in which a file takes space.
const PageSize = 4096

type page [PageSize]byte

// ReadAt fills as much of a buffer as the file has from an offset on, and returns how much that is.
func (n *Inode) ReadAt(buffer []byte, offset int64) int {
	buffer = buffer[:max(min(int64(len(buffer)), n.Size-offset), 0)]
	for done := 0; done < len(buffer); {
		at := offset + int64(done)
		part := buffer[done:min(len(buffer), done+int(PageSize-at%PageSize))]
		if p := n.pages[at/PageSize]; p != nil {
			copy(part, p[at%PageSize:])
		} else {
			clear(part)
		}
		done += len(part)
	}
	return len(buffer)
}

// Extents yields the parts of a file that are no holes, in order, each with its offset.
func (n *Inode) Extents(yield func(int64, []byte) bool) {
	for _, index := range slices.Sorted(maps.Keys(n.pages)) {
		offset := index * PageSize
		if !yield(offset, n.pages[index][:min(PageSize, n.Size-offset)]) {
			return
		}
	}
}

// Blocks returns the space that a file takes, in units of 512 bytes.
func (n *Inode) Blocks() int64 { return int64(len(n.pages)) * PageSize / 512 }

func (t *Tree) write(n *Inode, offset int64, data []byte) {
	if n.pages == nil {
		n.pages = map[int64]*page{}
	}
	for len(data) > 0 {
		p := n.pages[offset/PageSize]
		if p == nil {
			p = new(page)
			n.pages[offset/PageSize] = p
			t.pages++
		}
		written := copy(p[offset%PageSize:], data)
		data = data[written:]
		offset += int64(written)
		n.Size = max(n.Size, offset)
	}
}

// resize leaves zeros beyond the end, for a later write or resize to uncover.
func (t *Tree) resize(n *Inode, size int64) {
	if size < n.Size {
		t.pages -= len(n.pages)
		maps.DeleteFunc(n.pages, func(index int64, _ *page) bool { return index*PageSize >= size })
		t.pages += len(n.pages)
		if last := n.pages[size/PageSize]; last != nil {
			clear(last[size%PageSize:])
		}
	}
	n.Size = size
}
