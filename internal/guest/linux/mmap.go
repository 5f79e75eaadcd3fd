//go:build linux && (amd64 || arm64)

package linux

import (
	"bytes"
	"slices"
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

// A mapping of a file is anonymous memory that holds a copy of it. A shared one is brought up to date by each write
// to the file. If it is writable it is kept read-only, so that a fault shows which part of it has changed.

var _ = handle(map[uintptr]handler{
	syscall.SYS_MMAP:       sysMmap,
	syscall.SYS_MUNMAP:     sysMunmap,
	syscall.SYS_MREMAP:     sysMremap,
	syscall.SYS_MSYNC:      sysMsync,
	syscall.SYS_MPROTECT:   sysMprotect,
	syscall.SYS_MADVISE:    sysMadvise,
	syscall.SYS_MLOCK:      succeed,
	syscall.SYS_MUNLOCK:    succeed,
	syscall.SYS_MLOCKALL:   succeed,
	syscall.SYS_MUNLOCKALL: succeed,
})

const readWrite = syscall.PROT_READ | syscall.PROT_WRITE

type mapping struct {
	start, length uintptr
	inode         *tree.Inode // nil unless it is shared with a file
	offset        int64
	writable      bool
	private       bool    // a copy of a file
	from, to      uintptr // the part that may have changed, from its start
}

var (
	mappings    []*mapping
	dirty       bool    // some mapping is
	pageSize            = uintptr(syscall.Getpagesize())
	nextAddress uintptr = 0x20_0000_0000 // a hint, so that addresses are the same in each run
)

func wholePages(length uintptr) uintptr { return (length + pageSize - 1) &^ (pageSize - 1) }

func (m *mapping) memory() []byte { return memoryAt(m.start, m.length) }

func (m *mapping) protect(from, to, protection uintptr) {
	_, _ = onLinux(syscall.SYS_MPROTECT, m.start+from, to-from, protection)
}

func mappingAt(address uintptr) *mapping {
	for _, m := range mappings {
		if m.start <= address && address < m.start+m.length {
			return m
		}
	}
	return nil
}

func sysMmap(c call) (int, errno) {
	length, protection, flags, offset := c.values[1], c.values[2], c.int(3), c.long(5)
	switch {
	case flags&syscall.MAP_FIXED != 0:
		return unknownUse(c, "with MAP_FIXED")
	case length == 0 || uintptr(offset)%pageSize != 0:
		return 0, syscall.EINVAL
	case flags&syscall.MAP_ANONYMOUS != 0:
		m, e := allocate(length, protection)
		return int(m.start), e
	}
	f, e := objectOf[*file](c.int(4), syscall.ENODEV)
	shared, writable := flags&syscall.MAP_SHARED != 0, protection&syscall.PROT_WRITE != 0
	switch {
	case e != 0:
		return 0, e
	case f.inode.IsDir() || !isOnDisk(f.inode):
		return 0, syscall.ENODEV
	case !f.reads() || shared && writable && !f.writes():
		return 0, syscall.EACCES
	}
	return mapFile(f.inode, offset, length, shared, writable)
}

func allocate(length, protection uintptr) (*mapping, errno) {
	const flags = syscall.MAP_PRIVATE | syscall.MAP_ANONYMOUS | syscall.MAP_NORESERVE
	length = wholePages(length)
	address, e := onLinux(syscall.SYS_MMAP, nextAddress, length, protection, flags, ^uintptr(0))
	m := &mapping{start: uintptr(address), length: length}
	if e == 0 {
		nextAddress += length + pageSize
		mappings = append(mappings, m)
	}
	return m, e
}

func mapFile(n *tree.Inode, offset int64, length uintptr, shared, writable bool) (int, errno) {
	collectMappedWrites()
	m, e := allocate(length, readWrite)
	if e != 0 {
		return 0, e
	}
	for at, data := range n.Extents {
		if at >= offset && at-offset < int64(m.length) {
			copy(m.memory()[at-offset:], data)
		}
	}
	m.private = !shared
	if shared {
		m.inode, m.offset, m.writable = n, offset, writable
		use(n, 1)
	}
	if shared == writable { // One that is shared and not writable stays open, since each write to the file is copied there.
		m.protect(0, m.length, syscall.PROT_READ)
	}
	return int(m.start), 0
}

// part returns where a range of the file lies in the mapping.
func (m *mapping) part(start, end int64) (from, to uintptr) {
	within := func(offset int64) uintptr { return uintptr(min(max(offset-m.offset, 0), int64(m.length))) }
	return within(start), within(end)
}

// refreshMappings copies a range of a file into its mappings.
func refreshMappings(n *tree.Inode, start, end int64) {
	for _, m := range mappings {
		if from, to := m.part(start, end); m.inode == n && from < to {
			part := m.memory()[from:to]
			clear(part[n.ReadAt(part, m.offset+int64(from)):])
		}
	}
}

// dropFromMappings zeroes what a file has lost by shrinking.
func dropFromMappings(n *tree.Inode, size, old int64) {
	boundary := int64(wholePages(uintptr(size)))
	refreshMappings(n, size, min(boundary, old))
	for _, m := range mappings {
		if from, to := m.part(boundary, old); m.inode == n && from < to {
			_, _ = onLinux(syscall.SYS_MADVISE, m.start+from, to-from, syscall.MADV_DONTNEED)
		}
	}
}

// Fault is called in the handler of SIGSEGV.
func (kernel) Fault(address uintptr) bool {
	m := mappingAt(address)
	if m == nil || !m.writable {
		return false
	}
	page := (address - m.start) &^ (pageSize - 1)
	if m.from == m.to {
		m.from, m.to = page, page
	}
	m.from, m.to = min(m.from, page), max(m.to, page+pageSize)
	m.protect(m.from, m.to, readWrite)
	dirty = true
	return true
}

// collectMappedWrites turns what has been stored into mappings into writes to their files.
func collectMappedWrites() {
	if !dirty {
		return
	}
	var writes []tree.Change // All are found first, since each is copied into the other mappings of its file.
	for _, m := range mappings {
		writes = m.appendStores(writes)
	}
	for _, w := range writes {
		change(w)
		refreshMappings(disk.Inode(w.Inode), w.Offset, w.Offset+int64(len(w.Data)))
	}
	for _, m := range mappings {
		if m.from < m.to {
			m.protect(m.from, m.to, syscall.PROT_READ)
			m.from, m.to = 0, 0
		}
	}
	dirty = false
}

var comparedPage [tree.PageSize]byte

// appendStores adds a write for each page that differs from the file.
func (m *mapping) appendStores(writes []tree.Change) []tree.Change {
	for at := m.from; at < m.to; at += tree.PageSize {
		offset := m.offset + int64(at)
		old := comparedPage[:m.inode.ReadAt(comparedPage[:], offset)]
		current := m.memory()[at:][:len(old)]
		if bytes.Equal(current, old) {
			continue
		}
		start, end := 0, len(old)
		for current[start] == old[start] {
			start++
		}
		for current[end-1] == old[end-1] {
			end--
		}
		data := slices.Clone(current[start:end])
		writes = append(writes, tree.Change{Op: tree.Write, Inode: m.inode.Number, Offset: offset + int64(start), Data: data})
	}
	return writes
}

// forget takes a range out of the mappings, and leaves the memory there to its caller.
func (m *mapping) forget(from, to uintptr) {
	collectMappedWrites()
	before, after := *m, *m
	before.length = from
	after.start, after.length, after.offset = m.start+to, m.length-to, m.offset+int64(to)
	parts := slices.DeleteFunc([]*mapping{&before, &after}, func(part *mapping) bool { return part.length == 0 })
	i := slices.Index(mappings, m)
	mappings = slices.Replace(mappings, i, i+1, parts...)
	if m.inode != nil {
		use(m.inode, len(parts)-1)
	}
}

// mappedRange returns the mapping that holds all that a call's address and length name, or nil, and where in it that is.
func (c call) mappedRange() (m *mapping, from, to uintptr) {
	address, length := c.values[0], wholePages(c.values[1])
	m = mappingAt(address)
	if m == nil || address%pageSize != 0 || length == 0 || length > m.start+m.length-address {
		return nil, 0, 0
	}
	return m, address - m.start, address - m.start + length
}

func sysMunmap(c call) (int, errno) {
	m, from, to := c.mappedRange()
	if m == nil {
		return unknownUse(c, "other than within one mapping")
	}
	m.forget(from, to)
	return onLinux(syscall.SYS_MUNMAP, m.start+from, to-from)
}

func sysMremap(c call) (int, errno) {
	const mayMove, toAddress = 1, 2
	m, from, to := c.mappedRange()
	if m == nil || m.private || c.int(3) != mayMove {
		return unknownUse(c, "other than to move a shared or anonymous mapping to any address")
	}
	if m.inode != nil {
		address, e := mapFile(m.inode, m.offset+int64(from), c.values[2], true, m.writable)
		if e == 0 {
			_, e = sysMunmap(c)
		}
		return address, e
	}
	moved, e := allocate(c.values[2], syscall.PROT_NONE)
	if e != 0 {
		return 0, e
	}
	m.forget(from, to)
	return onLinux(syscall.SYS_MREMAP, m.start+from, to-from, moved.length, mayMove|toAddress, moved.start)
}

func sysMsync(c call) (int, errno) {
	switch m := mappingAt(c.values[0]); {
	case m == nil:
		return 0, syscall.ENOMEM
	case m.inode == nil || c.int(2)&syscall.MS_SYNC == 0:
		return 0, 0
	default:
		return 0, syncInode(m.inode.Number)
	}
}

func sysMprotect(c call) (int, errno) {
	if m := mappingAt(c.values[0]); m == nil || m.inode != nil {
		return unknownUse(c, "other than on anonymous memory")
	}
	return onLinux(c.trap, c.values[0], c.values[1], c.values[2])
}

// sysMadvise passes on only the advice that changes what memory holds.
func sysMadvise(c call) (int, errno) {
	if m := mappingAt(c.values[0]); m == nil || m.inode != nil || m.private || c.int(2) != syscall.MADV_DONTNEED {
		return 0, 0
	}
	return onLinux(c.trap, c.values[0], c.values[1], c.values[2])
}
