//go:build linux

package main

import (
	"os"
	"runtime/debug"
	"unsafe"

	"golang.org/x/sys/unix"
)

var _ = add(map[string]func(){"mmap-read": mapToRead, "mmap-shared": mapShared, "mmap-private": mapPrivate, "mmap-anonymous": mapAnonymous})

const readWrite = unix.PROT_READ | unix.PROT_WRITE

var page = os.Getpagesize()

func filled(name string, length int) *os.File {
	f := create(name)
	must(f.Write(pattern(length)))
	return f
}

// faults reports whether a store ends in a signal.
func faults(at *byte) (faulted bool) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { faulted = recover() != nil }()
	*at = '!'
	return false
}

func mapToRead() {
	f := filled("f", page+10)
	m := must(unix.Mmap(fd(f), 0, 1<<30, unix.PROT_READ, unix.MAP_SHARED))
	see("at first")(m[:2*page], unix.Madvise(m, unix.MADV_RANDOM))
	must(f.WriteAt([]byte("new"), int64(page-1)))
	must(f.WriteAt([]byte("far"), int64(5*page)))
	see("writes show")(m[:6*page])
	check(f.Truncate(5))
	check(f.Truncate(int64(6 * page)))
	see("so does a cut")(m[:6*page])
	must(f.WriteAt([]byte("second"), int64(page)))
	part := must(unix.Mmap(fd(f), int64(page), 6, unix.PROT_READ, unix.MAP_SHARED))
	see("from an offset, and without the file")(f.Close(), os.Remove("f"), part, unix.Munmap(m), part)

	g := filled("g", 10)
	mmap := func(f *os.File, offset int64, protection int) error {
		return errorOf(unix.Mmap(fd(f), offset, 10, protection, unix.MAP_SHARED))
	}
	see("refusals")(mmap(g, 1, unix.PROT_READ), mmap(open("g", os.O_RDONLY), 0, readWrite),
		mmap(open("g", os.O_WRONLY), 0, unix.PROT_READ), mmap(open(".", os.O_RDONLY), 0, unix.PROT_READ))
}

func mapShared() {
	f := filled("f", 3*page)
	m := must(unix.Mmap(fd(f), 0, 3*page, readWrite, unix.MAP_SHARED))
	other := must(unix.Mmap(fd(f), 0, 3*page, readWrite, unix.MAP_SHARED))
	copy(m[page-2:], "across")
	see("a read finds a store")(readAt(f, 8, int64(page-3)))
	m[0] = 'a'
	must(f.WriteAt([]byte("b"), 1))
	m[2] = 'c'
	see("stores and writes mix")(unix.Msync(m, unix.MS_SYNC), m[:4], other[:4], must(readAt(f, 4, 0)))
	m[10], other[11] = 'x', 'y'
	see("so do two mappings")(unix.Msync(m[:page], unix.MS_ASYNC), must(readAt(f, 2, 10)), m[10:12], other[10:12])
	see("a read into a mapping")(must(f.ReadAt(m[2*page:][:4], 0)), must(readAt(f, 4, int64(2*page))))
	see("a write from one")(must(create("g").Write(m)), must(os.ReadFile("g")))

	m[20] = 'r'
	check(f.Truncate(int64(8 * page)))
	m = must(unix.Mremap(m, 8*page, unix.MREMAP_MAYMOVE))
	m[7*page] = 's'
	see("grown")(m, must(os.ReadFile("f")))
	m = must(unix.Mremap(m, page, unix.MREMAP_MAYMOVE))
	m[30] = 't'
	see("shrunk and unmapped")(unix.Munmap(m), must(os.ReadFile("f")))
}

func mapPrivate() {
	filled("f", 2*page)
	f := open("f", os.O_RDONLY)
	m := must(unix.Mmap(fd(f), 0, 2*page, readWrite, unix.MAP_PRIVATE))
	copy(m, "mine")
	see("the file is as it was")(unix.Msync(m, unix.MS_SYNC), m, must(os.ReadFile("f")))
	see("also afterwards")(unix.Munmap(m), must(os.ReadFile("f")))
	see("read-only")(faults(&must(unix.Mmap(fd(f), 0, page, unix.PROT_READ, unix.MAP_PRIVATE))[0]))
}

func mapAnonymous() {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS
	m := must(unix.Mmap(-1, 0, 2*page, readWrite, flags))
	m[0], m[page] = 1, 2
	see("dropped")(unix.Madvise(m[:page], unix.MADV_DONTNEED), m[0], m[page])
	see("protected")(unix.Mprotect(m[:page], unix.PROT_READ), faults(&m[0]), faults(&m[page]), unix.Mprotect(m, readWrite))
	m = must(unix.Mremap(m, 9*page, unix.MREMAP_MAYMOVE))
	see("grown")(m)
	check(unix.Munmap(m))

	// An allocator trims a mapping to align it.
	start := must(unix.MmapPtr(-1, 0, nil, uintptr(4*page), readWrite, flags))
	at := func(pages int) unsafe.Pointer { return unsafe.Add(start, pages*page) }
	see("trimmed")(unix.MunmapPtr(at(0), uintptr(page)), unix.MunmapPtr(at(3), uintptr(page)), faults((*byte)(at(1))))
	see("the rest")(unix.MunmapPtr(at(1), uintptr(2*page)))
}
