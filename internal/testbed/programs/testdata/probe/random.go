//go:build linux

package main

import (
	"math/rand/v2"
	"os"
	"path"
	"strconv"

	"golang.org/x/sys/unix"
)

var _ = add(map[string]func(){"random": randomOperations})

// randomOperations makes the calls that a seed draws. No path and no link has "..", so none leads out of the folder.
func randomOperations() {
	dice := rand.New(rand.NewPCG(must(strconv.ParseUint(os.Args[2], 10, 64)), 0))
	name := func() string {
		name := pick(dice, "a", "b", "c", "d")
		for dice.IntN(3) == 0 {
			name += "/" + pick(dice, "a", "b")
		}
		return name + pick(dice, "", "", "", "", "", "", "", "", "/")
	}
	offset := func() int64 { return pick[int64](dice, 0, 0, 512, 4096, 8192) + pick(dice, 0, dice.Int64N(5000)) }
	data := pattern(20_000)
	files := []*os.File{create("a"), create("b"), create("c")}
	for step := range 2000 {
		slot, from, to, at := dice.IntN(len(files)), name(), name(), offset()
		f, some := files[slot], data[step:][:offset()]
		switch dice.IntN(16) {
		case 0, 1, 2:
			flags := pick(dice, os.O_RDONLY, os.O_WRONLY, os.O_RDWR, os.O_RDWR) | pick(dice, 0, os.O_CREATE, os.O_CREATE, os.O_CREATE|os.O_EXCL)
			flags |= pick(dice, 0, 0, 0, os.O_APPEND, os.O_TRUNC)
			opened, err := os.OpenFile(from, flags, 0o644)
			see("open", slot, from, flags)(err)
			if err == nil && !must(opened.Stat()).IsDir() {
				check(f.Close())
				files[slot] = opened
			}
		case 3:
			see("write", slot, len(some))(unix.Write(fd(f), some))
		case 4:
			see("pwrite", slot, len(some), at)(unix.Pwrite(fd(f), some, at))
		case 5:
			see("read", slot)(readSome(f, len(some)))
		case 6:
			see("pread", slot, at)(readAt(f, len(some), at))
		case 7:
			see("seek", slot, at)(f.Seek(at-600, dice.IntN(3)))
		case 8:
			see("truncate", slot, at)(f.Truncate(at), summary(f.Stat()))
		case 9:
			see("mkdir", from)(unix.Mkdir(from, 0o755))
		case 10, 11:
			from, to = path.Clean(from), path.Clean(to) // Which of two errors a slash at the end gives depends on the release.
			see("rename", from, to)(unix.Rename(from, to))
		case 12:
			see("link", from, to)(unix.Link(from, to))
		case 13:
			see("symlink", from, to)(unix.Symlink(from, to))
		case 14:
			see("remove", from)(unix.Unlink(from), unix.Rmdir(from))
		case 15:
			see("all")(listing(), summary(os.Stat(from)), os.RemoveAll(pick(dice, "a", "b", "c", "d")))
		}
	}
}

func pick[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }
