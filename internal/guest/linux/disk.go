//go:build linux && (amd64 || arm64)

package linux

import (
	"syscall"

	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/internal/guest/tree"
)

// The way to the simulator's disk: changes, syncs and injected errors.

var _ = handle(map[uintptr]handler{
	syscall.SYS_FSYNC:     sysFsync,
	syscall.SYS_FDATASYNC: sysFsync,
	syscall.SYS_SYNC:      syncEverything,
	sysSyncfs:             syncEverything,
	sysSyncFileRange:      succeed, // It promises nothing.
	syscall.SYS_FADVISE64: succeed,
	syscall.SYS_READAHEAD: succeed,
})

// diskSize is the most that the files of one node can take.
const diskSize = 1 << 30

func change(c tree.Change) { changeAt(process.Date(), c) }

func changeAt(date int64, c tree.Change) {
	if c.Op.IsOfNames() { // A kill just after it must find all that was written before.
		collectMappedWrites()
	}
	c.At = date
	if disk.Used()+int64(len(c.Data)) > diskSize {
		unsimulated("more than a gigabyte of files")
	}
	disk.Apply(&c)
	emit(c.Frame())
}

// A breakage is an injected fault that makes changes fail.
type breakage struct {
	pattern string
	full    bool // only those that need more space
}

var breakages []breakage

// injectedError returns the error, if any, of a change to an inode or to an entry of it.
func injectedError(n *tree.Inode, entry string, needsSpace bool) errno {
	for _, b := range breakages {
		if b.full && !needsSpace || !tree.Matches(b.pattern, joinEntry(n.Path(), entry)) {
			continue
		}
		emit(frame.Frame{Kind: frame.DiskError})
		if b.full {
			return syscall.ENOSPC
		}
		return syscall.EIO
	}
	return 0
}

func joinEntry(dir, entry string) string {
	switch {
	case entry == "":
		return dir
	case dir == ".":
		return entry
	}
	return dir + "/" + entry
}

type pendingSync struct {
	queue
	failed bool
}

var (
	syncs    = map[int64]*pendingSync{}
	lastSync int64
)

func sysFsync(c call) (int, errno) {
	f, e := objectOf[*file](c.int(0), syscall.EINVAL)
	if e != 0 || !isOnDisk(f.inode) {
		return 0, e
	}
	return 0, syncInode(f.inode.Number)
}

func syncEverything(call) (int, errno) { return 0, syncInode(0) }

// syncInode blocks until the simulator says that an inode is durable. Zero stands for all.
func syncInode(number int64) errno {
	awaitBoot()
	s := new(pendingSync)
	lastSync++
	syncs[lastSync] = s
	send(frame.Frame{Kind: frame.Sync, ID: lastSync, A: number})
	s.wait()
	if s.failed {
		return syscall.EIO
	}
	return 0
}

func finishSync(id int64, failed bool) {
	syncs[id].failed = failed
	syncs[id].wake()
	delete(syncs, id)
}

// uses counts the openings and mappings of each inode. One that has neither those nor a name is forgotten.
var uses = map[*tree.Inode]int{}

func use(n *tree.Inode, more int) {
	uses[n] += more
	if uses[n] > 0 {
		return
	}
	delete(uses, n)
	if n.Links == 0 {
		disk.Forget(n.Number)
	}
}
