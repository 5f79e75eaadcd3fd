//go:build linux

package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

var _ = add(map[string]func(){
	"rename": func() { eachPair(unix.Rename) }, "link": func() { eachPair(unix.Link) },
	"names": names, "root": root, "large-folder": largeFolder,
})

// try shows what a call does to the furniture. It is made anew only if the call has succeeded.
func try(leave *func(), call func() error, label ...any) {
	err := call()
	if err != nil {
		see(label...)(err)
		return
	}
	see(label...)(listing())
	(*leave)()
	*leave = furnish()
}

func eachPair(call func(from, to string) error) {
	leave := furnish()
	for _, from := range furniture {
		for _, to := range furniture {
			try(&leave, func() error { return call(from, to) }, from, "to", to)
		}
	}
	see("at last")(listing())
}

func names() {
	leave := furnish()
	for _, name := range furniture {
		try(&leave, func() error { return unix.Mkdir(name, 0o755) }, "mkdir", name)
		try(&leave, func() error { return os.MkdirAll(name, 0o755) }, "MkdirAll", name)
		try(&leave, func() error { return unix.Rmdir(name) }, "rmdir", name)
		try(&leave, func() error { return unix.Unlink(name) }, "unlink", name)
		try(&leave, func() error { return unix.Symlink("file", name) }, "symlink at", name)
		try(&leave, func() error { return unix.Symlink(name, "new") }, "symlink to", name)
		try(&leave, func() error {
			return unix.Renameat2(unix.AT_FDCWD, "other", unix.AT_FDCWD, name, unix.RENAME_NOREPLACE)
		}, "move to", name)
		try(&leave, func() error { return unix.Linkat(unix.AT_FDCWD, name, unix.AT_FDCWD, "new", unix.AT_SYMLINK_FOLLOW) }, "link through", name)
		see("readlink", name)(os.Readlink(name))
		see("EvalSymlinks", name)(filepath.EvalSymlinks(name))
	}
	top := must(os.Getwd())
	see("chdir")(os.Chdir("file"), os.Chdir("none"), os.Chdir("to-dir/sub"), strings.TrimPrefix(must(os.Getwd()), top))
	see("moved under it")(os.Rename(top+"/full", top+"/empty/moved"), strings.TrimPrefix(must(os.Getwd()), top))
	see("above")(os.ReadFile("../inner"))
}

func root() {
	put("outside", "secret")
	furnish()
	check(os.Symlink("../outside", "escape"))
	r := must(os.OpenRoot("."))
	for _, name := range append([]string{"../outside", "escape", "full/../file"}, furniture...) {
		see(name)(errorOf(r.ReadFile(name)), summary(r.Stat(name)), summary(r.Lstat(name)), errorOf(r.Readlink(name)))
	}
	see("changes")(r.MkdirAll("a/b/c", 0o755), r.WriteFile("a/b/f", []byte("x"), 0o644), r.Rename("a/b/f", "to-dir/f"),
		r.Link("full/f", "a/g"), r.Symlink("g", "a/h"), r.Chmod("a/h", 0o600), r.Remove("to-file"), r.RemoveAll("a/b"),
		r.WriteFile("escape", nil, 0o644), summary(r.Stat("a/g")))
	sub := must(r.OpenRoot("full"))
	check(r.Rename("full", "moved"))
	see("it follows its folder")(fs.Glob(sub.FS(), "*"))
	check(os.Chdir(".."))
	see("at last")(listing())
}

func largeFolder() {
	const count = 2000
	mkdir("d/sub/sub")
	for i := range count {
		put(fmt.Sprintf("d/%0*d", 1+i%60, i), "")
	}
	d := open("d", os.O_RDONLY)
	var names []string
	for batch, err := d.Readdirnames(7); err != io.EOF; batch, err = d.Readdirnames(7) {
		check(err)
		names = append(names, batch...)
	}
	slices.Sort(names)
	see("in batches")(len(names), []byte(strings.Join(names, " ")))
	must(d.Seek(0, io.SeekStart))
	see("no room for an entry")(errorOf(unix.Getdents(fd(d), make([]byte, 8))))
	see("again")(len(must(d.ReadDir(0))))
	see("a file")(errorOf(os.ReadDir("d/0")))
	see("RemoveAll")(os.RemoveAll("d"), os.RemoveAll("d"), listing())
}
