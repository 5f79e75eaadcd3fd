//go:build linux && (amd64 || arm64)

package linux

import (
	"encoding/binary"
	"io"
	"math/rand/v2"
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

// Open files and folders, and the few devices.

var _ = handle(map[uintptr]handler{
	syscall.SYS_PREAD64:    onFile(sysPread),
	syscall.SYS_PWRITE64:   onFile(sysPwrite),
	syscall.SYS_PREADV:     onFile(sysPreadv),
	syscall.SYS_PWRITEV:    onFile(sysPwritev),
	syscall.SYS_LSEEK:      onFile(sysLseek),
	syscall.SYS_FTRUNCATE:  onFileOr(syscall.EINVAL, sysFtruncate),
	syscall.SYS_FALLOCATE:  onFile(sysFallocate),
	syscall.SYS_GETDENTS64: onFileOr(syscall.ENOTDIR, sysGetdents),
	syscall.SYS_TRUNCATE:   sysTruncate,
	sysGetrandom:           func(c call) (int, errno) { return randomDevice{}.read(c.bytes(0)) },
})

type file struct {
	*opening
	inode    *tree.Inode
	offset   int64
	unlisted []string // of a folder, once offset is not zero
}

// maxFileSize is that of ext4.
const maxFileSize = 1<<44 - tree.PageSize

func onFile(h func(*file, call) (int, errno)) handler { return onFileOr(syscall.ESPIPE, h) }

func onFileOr(otherwise errno, h func(*file, call) (int, errno)) handler {
	return func(c call) (int, errno) {
		f, e := objectOf[*file](c.int(0), otherwise)
		if e != 0 {
			return 0, e
		}
		return h(f, c)
	}
}

func inodeOf(fd int) (*tree.Inode, errno) {
	f, e := objectOf[*file](fd, syscall.EINVAL)
	if e != 0 {
		return nil, e
	}
	return f.inode, 0
}

func (f *file) close() {
	unlockAll(f)
	use(f.inode, -1)
}

func (f *file) read(buffer []byte) (int, errno) {
	n, e := f.readAt(buffer, f.offset)
	f.offset += int64(n)
	return n, e
}

func (f *file) readAt(buffer []byte, offset int64) (int, errno) {
	switch n := f.inode; {
	case !f.reads():
		return 0, syscall.EBADF
	case n.IsDir():
		return 0, syscall.EISDIR
	case offset < 0:
		return 0, syscall.EINVAL
	case !isOnDisk(n):
		return copy(buffer, n.Target[min(offset, n.Size):]), 0
	}
	collectMappedWrites()
	return f.inode.ReadAt(buffer, offset), 0
}

func (f *file) write(data []byte) (int, errno) {
	if f.flags&syscall.O_APPEND != 0 && len(data) > 0 {
		f.offset = f.inode.Size
	}
	n, e := f.store(data, f.offset)
	f.offset += int64(n)
	return f.syncIfAsked(n, e)
}

func (f *file) writeAt(data []byte, offset int64) (int, errno) {
	beOvertaken()
	if f.flags&syscall.O_APPEND != 0 { // As on Linux, though not in POSIX.
		offset = f.inode.Size
	}
	return f.syncIfAsked(f.store(data, offset))
}

func (f *file) syncIfAsked(written int, e errno) (int, errno) {
	if e == 0 && f.flags&syscall.O_DSYNC != 0 {
		e = syncInode(f.inode.Number)
	}
	return written, e
}

// store writes less than all if the disk is full: what fits into the blocks that the file has.
func (f *file) store(data []byte, offset int64) (int, errno) {
	switch {
	case !f.writes():
		return 0, syscall.EBADF
	case offset < 0 || offset+int64(len(data)) < 0:
		return 0, syscall.EINVAL
	case len(data) == 0:
		return 0, 0
	case offset+int64(len(data)) > maxFileSize:
		return 0, syscall.EFBIG
	}
	fits := (f.inode.Size+tree.PageSize-1)/tree.PageSize*tree.PageSize - offset
	switch e := injectedError(f.inode, "", fits < int64(len(data))); {
	case e == syscall.ENOSPC && fits > 0:
		data = data[:fits]
	case e != 0:
		return 0, e
	}
	collectMappedWrites()
	change(tree.Change{Op: tree.Write, Inode: f.inode.Number, Offset: offset, Data: data})
	refreshMappings(f.inode, offset, offset+int64(len(data)))
	return len(data), 0
}

func sysPread(f *file, c call) (int, errno)  { return f.readAt(c.bytes(1), c.long(3)) }
func sysPwrite(f *file, c call) (int, errno) { return f.writeAt(c.bytes(1), c.long(3)) }

func sysPreadv(f *file, c call) (int, errno) {
	buffers := vectors(arg[syscall.Iovec](c, 1), c.long(2))
	data := room(buffers)
	n, e := f.readAt(data, c.long(3))
	scatter(buffers, data[:n])
	return n, e
}

func sysPwritev(f *file, c call) (int, errno) {
	return f.writeAt(gather(vectors(arg[syscall.Iovec](c, 1), c.long(2))), c.long(3))
}

func sysLseek(f *file, c call) (int, errno) {
	const seekData, seekHole = 3, 4 // Neither tells of a hole before the end, as a file system need not.
	offset := c.long(1)
	switch whence := c.int(2); whence {
	case io.SeekStart:
	case io.SeekCurrent:
		offset += f.offset
	case io.SeekEnd:
		offset += f.inode.Size
	case seekData, seekHole:
		if offset < 0 || offset >= f.inode.Size {
			return 0, syscall.ENXIO
		}
		if whence == seekHole {
			offset = f.inode.Size
		}
	default:
		return 0, syscall.EINVAL
	}
	if offset < 0 {
		return 0, syscall.EINVAL
	}
	f.offset = offset
	return int(offset), 0
}

func sysFtruncate(f *file, c call) (int, errno) {
	if !f.writes() {
		return 0, syscall.EINVAL
	}
	return 0, resize(f.inode, c.long(1))
}

func sysTruncate(c call) (int, errno) {
	n, e := findByName(c.string(0))
	if e == 0 {
		e = prepareToOpen(n, syscall.O_WRONLY)
	}
	if e == 0 {
		e = resize(n, c.long(1))
	}
	return 0, e
}

func resize(n *tree.Inode, size int64) errno {
	old := n.Size
	switch {
	case size < 0:
		return syscall.EINVAL
	case size > maxFileSize:
		return syscall.EFBIG
	case size == old:
		return setAttributes(n, n.Mode, process.Date())
	}
	if e := injectedError(n, "", size > old); e != 0 {
		return e
	}
	collectMappedWrites()
	change(tree.Change{Op: tree.Resize, Inode: n.Number, Offset: size})
	dropFromMappings(n, size, old)
	return 0
}

// sysFallocate makes a hole, which reads the same and costs nothing.
func sysFallocate(f *file, c call) (int, errno) {
	const keepSize = 1
	mode, end := c.int(1), c.long(2)+c.long(3)
	switch {
	case !f.writes():
		return 0, syscall.EBADF
	case c.long(2) < 0 || c.long(3) <= 0:
		return 0, syscall.EINVAL
	case mode&^keepSize != 0:
		return 0, syscall.EOPNOTSUPP
	case mode == keepSize:
		return 0, injectedError(f.inode, "", end > f.inode.Size)
	}
	return 0, resize(f.inode, max(end, f.inode.Size))
}

// sysGetdents lists a folder in an order that the seed chooses, as a hashed one would.
func sysGetdents(f *file, c call) (int, errno) {
	const headerSize, alignment = 19, 8
	switch {
	case !f.inode.IsDir():
		return 0, syscall.ENOTDIR
	case f.inode.Links == 0:
		return 0, syscall.ENOENT
	case f.offset == 0:
		awaitBoot()
		f.unlisted = f.inode.Names()
		dice.Shuffle(len(f.unlisted), func(i, j int) { f.unlisted[i], f.unlisted[j] = f.unlisted[j], f.unlisted[i] })
	}
	buffer, used := c.bytes(1), 0
	for ; len(f.unlisted) > 0; f.unlisted = f.unlisted[1:] {
		name := f.unlisted[0]
		n, size := f.inode.Entries[name], (headerSize+len(name)+alignment)&^(alignment-1)
		if n == nil {
			continue
		}
		if used+size > len(buffer) {
			break
		}
		f.offset++
		record := buffer[used : used+size]
		clear(record)
		binary.LittleEndian.PutUint64(record, uint64(max(n.Number, 1)))
		binary.LittleEndian.PutUint64(record[8:], uint64(f.offset))
		binary.LittleEndian.PutUint16(record[16:], uint16(size))
		record[18] = byte(n.Mode >> 12)
		copy(record[headerSize:], name)
		used += size
	}
	if used == 0 && len(f.unlisted) > 0 {
		return 0, syscall.EINVAL
	}
	return used, 0
}

func openDevice(name string) object {
	switch name {
	case "null":
		return nullDevice{}
	case "zero":
		return zeroDevice{}
	case "stdout":
		return &terminal{frame.Stdout}
	case "stderr":
		return &terminal{frame.Stderr}
	}
	return randomDevice{}
}

type (
	nullDevice   struct{}
	zeroDevice   struct{ nullDevice }
	randomDevice struct{ nullDevice }
)

func (nullDevice) read([]byte) (int, errno)       { return 0, 0 }
func (nullDevice) write(data []byte) (int, errno) { return len(data), 0 }
func (nullDevice) close()                         {}

func (zeroDevice) read(buffer []byte) (int, errno) {
	clear(buffer)
	return len(buffer), 0
}

func (randomDevice) read(buffer []byte) (int, errno) {
	for i := range buffer {
		buffer[i] = byte(rand.Uint32())
	}
	return len(buffer), 0
}
