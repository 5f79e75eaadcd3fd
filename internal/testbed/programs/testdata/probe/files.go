//go:build linux

package main

import (
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var _ = add(map[string]func(){
	"open": openFlags, "offsets": offsets, "sizes": sizes, "stat": attributes, "unlinked": unlinked, "descriptors": descriptors,
	"flock": flocks, "range-locks": rangeLocks, "pipes": pipes,
})

func put(name, text string) { check(os.WriteFile(name, []byte(text), 0o644)) }

func mkdir(name string) { check(os.MkdirAll(name, 0o755)) }

func open(name string, flags int) *os.File { return must(os.OpenFile(name, flags, 0o644)) }

func create(name string) *os.File { return must(os.Create(name)) }

func fd(f *os.File) int { return int(f.Fd()) }

func readSome(r io.Reader, most int) ([]byte, error) {
	buffer := make([]byte, most)
	n, err := r.Read(buffer)
	return buffer[:n], err
}

func readAt(f *os.File, length int, offset int64) ([]byte, error) {
	buffer := make([]byte, length)
	n, err := f.ReadAt(buffer, offset)
	return buffer[:n], err
}

// summary leaves out the size and the links of a folder, which depend on the file system.
func summary(info fs.FileInfo, err error) string {
	switch {
	case err != nil:
		return cause(err).Error()
	case info.IsDir():
		return info.Mode().String()
	}
	return fmt.Sprint(info.Mode(), " size ", info.Size(), " links ", info.Sys().(*syscall.Stat_t).Nlink)
}

// listing returns all that is below the present folder.
func listing() (all []string) {
	check(filepath.WalkDir(".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
		case entry.IsDir():
			all = append(all, name+"/")
		case entry.Type() == fs.ModeSymlink:
			all = append(all, name+"->"+must(os.Readlink(name)))
		default:
			all = append(all, name+"="+excerpt(must(os.ReadFile(name))))
		}
		return err
	}))
	return all
}

// furnish makes one of each thing that a name can stand for, in a new folder, and goes there for a while.
func furnish() (leave func()) {
	mkdir("room")
	check(os.Chdir("room"))
	put("file", "text")
	put("other", "more")
	mkdir("empty")
	mkdir("full/sub")
	put("full/inner", "deep")
	check(os.Link("file", "same"))
	for link, target := range map[string]string{"to-file": "file", "to-dir": "full", "to-none": "none", "loop": "loop"} {
		check(os.Symlink(target, link))
	}
	return func() {
		check(os.Chdir(".."))
		check(os.RemoveAll("room"))
	}
}

var furniture = []string{
	"", ".", "file", "file/", "file/.", "file/x", "same", "other", "new", "new/", "new/x", "empty", "empty/", "empty/.", "full",
	"full/sub", "full/sub/..", "full//inner", "full/new", "to-file", "to-file/", "to-dir", "to-dir/", "to-dir/inner", "to-none",
	"to-none/", "loop", "loop/x",
}

func openFlags() {
	for _, flags := range []int{
		unix.O_RDONLY, unix.O_WRONLY, unix.O_RDWR | unix.O_TRUNC, unix.O_RDONLY | unix.O_CREAT, unix.O_RDWR | unix.O_CREAT,
		unix.O_WRONLY | unix.O_CREAT | unix.O_EXCL, unix.O_RDONLY | unix.O_DIRECTORY, unix.O_RDONLY | unix.O_NOFOLLOW,
		unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_DIRECTORY, unix.O_WRONLY | unix.O_CREAT | unix.O_NOFOLLOW,
		unix.O_WRONLY | unix.O_APPEND | unix.O_SYNC, unix.O_PATH, unix.O_PATH | unix.O_NOFOLLOW,
	} {
		for _, name := range furniture {
			leave := furnish()
			f, err := os.OpenFile(name, flags, 0o666)
			// The numbers of two flags depend on the machine.
			label := see(name, flags&^(unix.O_DIRECTORY|unix.O_NOFOLLOW), flags&unix.O_DIRECTORY != 0, flags&unix.O_NOFOLLOW != 0)
			if err != nil {
				label(err)
			} else {
				label(summary(f.Stat()), errorOf(readSome(f, 1)), errorOf(f.WriteString("w")), f.Close(), listing())
			}
			leave()
		}
	}
	see("a long name")(errorOf(os.Create(fmt.Sprintf("%0256d", 0))))
	see("the longest name")(errorOf(os.Create(fmt.Sprintf("%0255d", 0))))
}

func offsets() {
	f := create("f")
	see("write")(f.WriteString("0123456789"))
	see("read at the end")(readSome(f, 4))
	see("back")(f.Seek(-4, io.SeekCurrent))
	see("read")(readSome(f, 100))
	see("before the start")(f.Seek(-11, io.SeekEnd))
	see("no such whence")(f.Seek(0, 9))
	see("beyond the end")(f.Seek(5, io.SeekEnd))
	see("nothing is written")(errorOf(f.Write(nil)), summary(f.Stat()))
	see("pwrite")(f.WriteAt([]byte("ab"), 2))
	see("write leaves a hole")(f.WriteString("z"))
	see("pread")(readAt(f, 20, 1))
	see("pread beyond the end")(readAt(f, 1, 99))
	see("pread before the start")(errorOf(unix.Pread(fd(f), make([]byte, 1), -1)))
	see("pwrite beyond all")(errorOf(unix.Pwrite(fd(f), []byte("ab"), math.MaxInt64-1)))
	see("data")(f.Seek(3, unix.SEEK_DATA))
	see("hole")(f.Seek(3, unix.SEEK_HOLE))
	see("data beyond the end")(f.Seek(99, unix.SEEK_DATA))

	first, second := make([]byte, 3), make([]byte, 4)
	see("writev")(unix.Writev(fd(f), [][]byte{[]byte("AB"), nil, []byte("C")}))
	see("pwritev")(unix.Pwritev(fd(f), [][]byte{[]byte("x"), []byte("y")}, 0))
	see("preadv")(must(unix.Preadv(fd(f), [][]byte{first, second}, 1)), first, second)
	must(f.Seek(-5, io.SeekEnd))
	see("readv")(must(unix.Readv(fd(f), [][]byte{first, second})), first, second)

	appender := open("f", os.O_RDWR|os.O_APPEND)
	see("an appender reads from the start")(readSome(appender, 2))
	see("appending nothing")(must(unix.Write(fd(appender), nil)), must(appender.Seek(0, io.SeekCurrent)))
	must(f.WriteString("1"))
	see("append")(must(appender.WriteString("2")), must(appender.Seek(0, io.SeekCurrent)))
	see("pwrite appends too")(unix.Pwrite(fd(appender), []byte("3"), 0))
	see("all")(os.ReadFile("f"))

	check(os.WriteFile("large", pattern(300_000), 0o644))
	see("copy")(io.Copy(create("copy"), open("large", os.O_RDONLY)))
	see("the copy")(os.ReadFile("copy"))
}

func sizes() {
	f := create("f")
	must(f.Write(pattern(10_000)))
	for _, size := range []int64{9000, 4096, 5, 8200, 0, 3, -1} {
		see("truncate", size)(f.Truncate(size), must(os.ReadFile("f")), must(f.Seek(0, io.SeekCurrent)))
	}
	see("by name")(os.Truncate("f", 1), os.Truncate("none", 1), os.Truncate(".", 1))
	reader := open("f", os.O_RDONLY)
	see("a reader")(reader.Truncate(0), unix.Fallocate(fd(reader), 0, 0, 1))

	const far = 5 << 30
	sparse := create("sparse")
	must(sparse.WriteAt([]byte("end"), far))
	see("in a hole")(readAt(sparse, 5, far-2))
	see("a hole takes no space")(summary(sparse.Stat()), must(sparse.Stat()).Sys().(*syscall.Stat_t).Blocks < 1000)

	for _, c := range [][3]int64{{0, 0, 5000}, {0, 10, 10}, {unix.FALLOC_FL_KEEP_SIZE, 0, 90_000}, {0, 6000, 1}, {0, 0, 0}, {0, -1, 5}} {
		see("fallocate", c)(unix.Fallocate(fd(f), uint32(c[0]), c[1], c[2]), must(os.ReadFile("f")))
	}
	see("syncs")(f.Sync(), unix.Fdatasync(fd(f)), reader.Sync(), open(".", os.O_RDONLY).Sync(),
		unix.SyncFileRange(fd(f), 0, 0, unix.SYNC_FILE_RANGE_WRITE), unix.Fadvise(fd(f), 0, 0, unix.FADV_RANDOM))
}

func attributes() {
	defer furnish()()
	for _, name := range furniture {
		see(name)(summary(os.Stat(name)), summary(os.Lstat(name)), unix.Access(name, unix.F_OK))
	}
	same := func(a, b string) bool { return os.SameFile(must(os.Stat(a)), must(os.Stat(b))) }
	see("same")(same("file", "same"), same("file", "to-file"), same("file", "other"), same(".", "full/.."))
	see("chmod")(os.Chmod("to-file", 0o600), open("empty", os.O_RDONLY).Chmod(0o700), summary(os.Stat("same")), summary(os.Stat("empty")))
	see("chown")(os.Chown("file", -1, -1), os.Chown("to-none", -1, -1), os.Lchown("to-none", -1, -1))
	see("umask")(syscall.Umask(0o077), summary(create("private").Stat()))

	then := time.Unix(1e9, 5000)
	modified := func(name string) time.Time { return must(os.Stat(name)).ModTime() }
	for _, change := range []func(){
		func() {}, func() { must(open("file", os.O_WRONLY).WriteString("x")) }, func() { put("file", "") }, func() { put("file", "") },
		func() { check(os.Chmod("file", 0o644)) }, func() { check(os.Remove("other")) },
	} {
		check(os.Chtimes("file", then, then))
		check(os.Chtimes(".", then, then))
		change()
		see("unchanged")(modified("file").Equal(then), modified(".").Equal(then))
	}
	see("changed just now")(time.Since(modified(".")).Abs() < time.Minute)
	var disk unix.Statfs_t
	see("statfs")(unix.Statfs(".", &disk), disk.Bavail > 0, disk.Namelen, unix.Statfs("none", &disk))
}

func unlinked() {
	f := create("f")
	must(f.WriteString("old"))
	check(os.Remove("f"))
	put("f", "new")
	see("write")(f.WriteString(" and more"))
	see("it lives on")(summary(f.Stat()), f.Sync(), must(readAt(f, 12, 0)), listing())

	replaced := open("f", os.O_RDONLY)
	put("g", "newer")
	check(os.Rename("g", "f"))
	see("replaced")(summary(replaced.Stat()), must(io.ReadAll(replaced)), listing())

	mkdir("d")
	top, d := open(".", os.O_RDONLY), open("d", os.O_RDONLY)
	check(d.Chdir())
	check(os.Remove("../d"))
	see("in a folder that is gone")(errorOf(os.Create("x")), os.Mkdir("x", 0o755), errorOf(syscall.Getwd()), d.Sync())
	see("its names")(d.Readdirnames(0))
	check(top.Chdir())
}

func descriptors() {
	f := create("f")
	twin := must(unix.Dup(fd(f)))
	must(f.WriteString("ab"))
	must(unix.Write(twin, []byte("cd")))
	see("one offset")(f.Seek(0, io.SeekCurrent))
	must(unix.FcntlInt(uintptr(twin), unix.F_SETFL, unix.O_APPEND))
	see("one set of flags")(must(unix.FcntlInt(f.Fd(), unix.F_GETFL, 0)) & (unix.O_ACCMODE | unix.O_APPEND))
	see("from a number on")(unix.FcntlInt(f.Fd(), unix.F_DUPFD, 100))
	see("dup3")(unix.Dup3(fd(create("g")), twin, 0), errorOf(unix.Write(twin, []byte("g"))), listing())
	see("close")(unix.Close(twin), unix.Close(twin), errorOf(unix.Write(twin, []byte("x"))), unix.Fsync(twin), errorOf(unix.Dup(twin)))
	see("the lowest is next")(must(unix.Dup(fd(f))) == twin)
	see("no deadline")(f.SetDeadline(time.Now()))
	see("no socket")(errorOf(unix.Getsockname(fd(f))))
	see("null")(os.WriteFile(os.DevNull, []byte("x"), 0), must(os.ReadFile(os.DevNull)))
	see("zero")(readSome(open("/dev/zero", os.O_RDONLY), 3))
	see("random")(len(must(readSome(open("/dev/urandom", os.O_RDONLY), 9))))
}

// blocks starts a call, and reports whether it waits until something is done.
func blocks(call func() error, release func()) (bool, error) {
	done := make(chan error, 1)
	go func() { done <- call() }()
	settle()
	waited := len(done) == 0
	release()
	return waited, <-done
}

func flocks() {
	a, b, other := create("f"), create("f"), create("g")
	try := func(f *os.File, how int) error { return unix.Flock(fd(f), how|unix.LOCK_NB) }
	see("exclusive")(try(a, unix.LOCK_EX), try(a, unix.LOCK_EX), try(b, unix.LOCK_EX), try(b, unix.LOCK_SH), try(other, unix.LOCK_EX))
	see("shared")(try(a, unix.LOCK_SH), try(b, unix.LOCK_SH), try(b, unix.LOCK_EX))
	see("unlocked")(try(a, unix.LOCK_UN), try(b, unix.LOCK_EX), try(b, 0))
	twin := must(unix.Dup(fd(b)))
	see("a duplicate keeps it")(b.Close(), try(a, unix.LOCK_EX))
	see("waiting")(blocks(func() error { return unix.Flock(fd(a), unix.LOCK_EX) }, func() { check(unix.Close(twin)) }))
}

func rangeLocks() {
	a, b := create("f"), create("f")
	lock := func(f *os.File, command int, kind int16, start, length int64) error {
		return unix.FcntlFlock(f.Fd(), command, &unix.Flock_t{Type: kind, Start: start, Len: length})
	}
	set := func(f *os.File, kind int16, start, length int64) error {
		return lock(f, unix.F_OFD_SETLK, kind, start, length)
	}
	holder := func(f *os.File, start int64) string {
		l := unix.Flock_t{Type: unix.F_WRLCK, Start: start, Len: 1}
		check(unix.FcntlFlock(f.Fd(), unix.F_OFD_GETLK, &l))
		return fmt.Sprint(l.Type, l.Start, l.Len, l.Pid, ";")
	}
	see("ranges")(set(a, unix.F_WRLCK, 0, 30), set(b, unix.F_RDLCK, 29, 1), set(b, unix.F_RDLCK, 30, 0), set(a, unix.F_RDLCK, 40, 1))
	see("holders")(holder(b, 5), holder(a, 5), holder(a, 99))
	see("a part is released")(set(a, unix.F_UNLCK, 10, 10), holder(b, 5), holder(b, 15), holder(b, 25))
	see("flock is apart")(unix.Flock(fd(b), unix.LOCK_EX|unix.LOCK_NB))
	see("waiting")(blocks(func() error { return lock(b, unix.F_OFD_SETLKW, unix.F_WRLCK, 0, 0) }, func() { check(a.Close()) }))
	see("a reader cannot lock to write")(set(open("f", os.O_RDONLY), unix.F_WRLCK, 0, 1))

	c, d := create("g"), create("g")
	see("those of a process do not conflict")(lock(c, unix.F_SETLK, unix.F_WRLCK, 0, 0), lock(d, unix.F_SETLK, unix.F_WRLCK, 0, 0))
}

func pipes() {
	r, w, err := os.Pipe()
	check(err)
	must(w.WriteString("abc"))
	see("read")(must(readSome(r, 2)), must(readSome(r, 2)), summary(r.Stat()))
	see("misuse")(errorOf(r.Seek(0, 0)), errorOf(r.WriteString("x")), errorOf(readSome(w, 1)), w.Sync(), w.Truncate(0))
	check(r.SetReadDeadline(time.Now().Add(10 * time.Millisecond)))
	see("deadline")(readSome(r, 1))
	check(r.SetReadDeadline(time.Time{}))
	data := pattern(1 << 20)
	drain := func() { see("drained")(io.ReadAll(io.LimitReader(r, int64(len(data))))) }
	see("full")(blocks(func() error { return errorOf(w.Write(data)) }, drain))
	see("the end")(blocks(func() error { return errorOf(readSome(r, 1)) }, func() { check(w.Close()) }))

	var ends [2]int
	check(unix.Pipe(ends[:]))
	r = os.NewFile(uintptr(ends[0]), "blocking")
	written := 0
	see("a blocking write")(blocks(func() (err error) {
		written, err = unix.Write(ends[1], data)
		check(unix.Close(ends[1]))
		return err
	}, drain))
	see("is whole")(written)

	r, w, err = os.Pipe()
	check(err)
	see("closed under a reader")(blocks(func() error { return errorOf(readSome(r, 1)) }, func() { check(r.Close()) }))
	see("broken")(w.WriteString("x"))
}
