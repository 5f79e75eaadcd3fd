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
	if shared {
		m.inode, m.offset, m.writable = n, offset, writable
		use(n, 1)
	}
	if m.writable {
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
	for _, m := range mappings {
		if m.from < m.to {
			m.collect()
		}
	}
	dirty = slices.ContainsFunc(mappings, func(m *mapping) bool { return m.from < m.to })
}

var comparedPage [tree.PageSize]byte

func (m *mapping) collect() {
	for at := m.from; at < m.to; at += tree.PageSize {
		offset := m.offset + int64(at)
		old := comparedPage[:m.inode.ReadAt(comparedPage[:], offset)]
		if current := m.memory()[at:][:len(old)]; !bytes.Equal(current, old) {
			change(tree.Change{Op: tree.Write, Inode: m.inode.Number, Offset: offset, Data: current})
			refreshMappings(m.inode, offset, offset+int64(len(old)))
		}
	}
	m.protect(m.from, m.to, syscall.PROT_READ)
	m.from, m.to = 0, 0
}

func (m *mapping) remove() {
	collectMappedWrites()
	mappings = slices.DeleteFunc(mappings, func(other *mapping) bool { return other == m })
	_, _ = onLinux(syscall.SYS_MUNMAP, m.start, m.length)
	if m.inode != nil {
		use(m.inode, -1)
	}
}

// wholeMapping returns the mapping that a call's address and length name, or nil.
func (c call) wholeMapping() *mapping {
	m := mappingAt(c.values[0])
	if m == nil || m.start != c.values[0] || m.length != wholePages(c.values[1]) {
		return nil
	}
	return m
}

func sysMunmap(c call) (int, errno) {
	m := c.wholeMapping()
	if m == nil {
		return unknownUse(c, "on a part of a mapping")
	}
	m.remove()
	return 0, 0
}

func sysMremap(c call) (int, errno) {
	const mayMove = 1
	m := c.wholeMapping()
	if m == nil || m.inode == nil || c.int(3) != mayMove {
		return unknownUse(c, "other than to move a whole shared mapping of a file")
	}
	address, e := mapFile(m.inode, m.offset, c.values[2], true, m.writable)
	if e == 0 {
		m.remove()
	}
	return address, e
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
	if m := mappingAt(c.values[0]); m == nil || m.inode != nil || c.int(2) != syscall.MADV_DONTNEED {
		return 0, 0
	}
	return onLinux(c.trap, c.values[0], c.values[1], c.values[2])
}
