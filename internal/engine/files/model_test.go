package files_test

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/files"
	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

// A model says what doc.go allows. It keeps all that has happened since the last power failure, and searches that.
type model struct {
	ext4     bool
	base     names
	changes  []nameChange
	versions map[int64][]version // of each file
	synced   map[int64]int       // the oldest of those that may be left
	touched  map[int64]int       // how many changes of names there had been, at each inode's last change
}

// names has the inode of each entry of each folder.
type names map[tree.Entry]int64

type nameChange struct {
	from, to        tree.Entry
	inode, replaced int64
	version         int // of the inode, then
	synced          bool
}

type version struct {
	data []byte
	cut  bool
}

// A state is what a program finds.
type state struct {
	paths map[string]int64
	data  map[int64][]byte
}

func (n names) apply(c nameChange) {
	delete(n, c.from)
	if c.to != (tree.Entry{}) {
		n[c.to] = c.inode
	}
}

func (n names) paths() map[string]int64 {
	paths := map[string]int64{}
	var visit func(name string, inode int64)
	visit = func(name string, inode int64) {
		paths[name] = inode
		for entry, below := range n {
			if entry.Dir == inode {
				visit(path.Join(name, entry.Name), below)
			}
		}
	}
	visit(".", tree.Root)
	return paths
}

func (m *model) namesWith(kept func(i int) bool) names {
	result := maps.Clone(m.base)
	for i, c := range m.changes {
		if kept(i) {
			result.apply(c)
		}
	}
	return result
}

func (m *model) names() names { return m.namesWith(func(int) bool { return true }) }

func (m *model) isFile(inode int64) bool { return m.versions[inode] != nil }

func (m *model) data(inode int64) []byte { return m.versions[inode][len(m.versions[inode])-1].data }

func (m *model) state() state {
	s := state{paths: m.names().paths(), data: map[int64][]byte{}}
	for _, inode := range s.paths {
		if m.isFile(inode) {
			s.data[inode] = m.data(inode)
		}
	}
	return s
}

func resized(data []byte, size int) []byte {
	result := make([]byte, size)
	copy(result, data)
	return result
}

func (m *model) apply(c tree.Change) {
	switch c.Op {
	case tree.Make:
		m.versions[c.Inode], m.synced[c.Inode] = nil, 0
		if c.Mode == tree.Regular {
			m.versions[c.Inode] = []version{{data: []byte{}}}
		}
	case tree.Resize:
		old := m.data(c.Inode)
		m.versions[c.Inode] = append(m.versions[c.Inode], version{resized(old, int(c.Offset)), int(c.Offset) < len(old)})
	case tree.Write:
		for start, end := int(c.Offset), int(c.Offset)+len(c.Data); start < end; {
			next := min(end, (start/files.SectorSize+1)*files.SectorSize)
			data := resized(m.data(c.Inode), max(len(m.data(c.Inode)), next))
			copy(data[start:next], c.Data[start-int(c.Offset):])
			m.versions[c.Inode], start = append(m.versions[c.Inode], version{data: data}), next
		}
	default:
		version := len(m.versions[c.Inode]) - 1
		m.changes = append(m.changes, nameChange{from: c.From, to: c.To, inode: c.Inode, replaced: m.names()[c.To], version: version})
	}
	m.touched[c.Inode] = len(m.changes)
}

// beginSync returns what completes it.
func (m *model) beginSync(inode int64) (complete func()) {
	changes, touched := len(m.changes), m.touched[inode]
	versions := map[int64]int{}
	for file, all := range m.versions {
		if file == inode || inode == files.Everything {
			versions[file] = len(all) - 1
		}
	}
	return func() {
		for file, version := range versions {
			m.synced[file] = max(m.synced[file], version)
		}
		for i := range changes {
			c := &m.changes[i]
			c.synced = c.synced || inode == files.Everything || c.from.Dir == inode || c.to.Dir == inode || m.ext4 && i < touched
		}
	}
}

func (c nameChange) restsOn(earlier nameChange) bool {
	removed := c.replaced
	if c.to == (tree.Entry{}) {
		removed = c.inode
	}
	return slices.ContainsFunc([]tree.Entry{earlier.from, earlier.to}, func(e tree.Entry) bool {
		return e != tree.Entry{} && (e == c.from || e == c.to || e.Dir == removed)
	})
}

// allows tries every set of the changes of names.
func (m *model) allows(s state) bool {
	for set := range 1 << len(m.changes) {
		kept := func(i int) bool { return set>>i&1 != 0 }
		if m.allowsNames(kept) && maps.Equal(m.namesWith(kept).paths(), s.paths) && m.allowsFiles(kept, s) {
			return true
		}
	}
	return false
}

func (m *model) allowsNames(kept func(int) bool) bool {
	for i, c := range m.changes {
		if c.synced && !kept(i) {
			return false
		}
		for j, earlier := range m.changes[:i] {
			if kept(i) && !kept(j) && (m.ext4 || c.restsOn(earlier)) {
				return false
			}
		}
	}
	return true
}

func (m *model) allowsFiles(kept func(int) bool, s state) bool {
	for inode, data := range s.data {
		oldest := m.synced[inode]
		for i, c := range m.changes {
			if m.ext4 && kept(i) && c.inode == inode && c.replaced != 0 {
				oldest = max(oldest, c.version)
			}
		}
		if !m.allowsData(m.versions[inode][oldest:], data) {
			return false
		}
	}
	return true
}

// allowsData looks for a span between two cuts that has the size. Sectors may be older, but have then been cut.
func (m *model) allowsData(versions []version, data []byte) bool {
	var sources [][]byte
	hasSize := false
	for _, v := range versions {
		if v.cut {
			hasSize = false
			for i, source := range sources {
				sources[i] = source[:min(len(source), len(v.data))]
			}
		}
		sources, hasSize = append(sources, v.data), hasSize || len(v.data) == len(data)
		if hasSize && m.hasEachSector(sources, data) {
			return true
		}
	}
	return false
}

func (m *model) hasEachSector(sources [][]byte, data []byte) bool {
	for start := 0; start < len(data); start += files.SectorSize {
		end := min(start+files.SectorSize, len(data))
		fits := func(source []byte) bool {
			lacksAppended := m.ext4 && len(source) < end
			return !lacksAppended && bytes.Equal(resized(source[min(start, len(source)):], end-start), data[start:end])
		}
		if !slices.ContainsFunc(sources, fits) {
			return false
		}
	}
	return true
}
