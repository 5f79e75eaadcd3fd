package program

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/atomicfile"
)

// keptPrograms is how many programs the cache keeps, besides older ones that are running. One takes about 25 MB.
const keptPrograms = 12

// A cache is a folder that holds:
//
//	KEY.json           the inputs of the last build of a request
//	KEY-DIGEST/simrun  the program, for inputs with that digest; it appears whole and never changes
//	KEY-DIGEST/used    which has the time of its last use, and on which each user holds a shared lock
//	lock, work/        whoever holds the one builds in the other, and may add and remove programs
//
// Every build is made in the same folder, so that the same source gives the same program, which shards rely on.
type cache string

const usedFile = "used"

// A Program is one of the cache, which stays there until it is released or this process ends.
type Program struct {
	Path string
	used *os.File
}

// Release lets the cache remove the program.
func (p *Program) Release() { _ = p.used.Close() }

func (c cache) path(name string) string { return filepath.Join(string(c), name) }

func (c cache) work() string { return c.path("work") }

// lock waits for any other build, and makes an empty work folder.
func (c cache) lock(ctx context.Context) (unlock func(), err error) {
	for {
		file, err := openLocked(c.path("lock"), os.O_CREATE, exclusive)
		if err == nil {
			return c.beginWork(file)
		}
		if !errors.Is(err, errLocked) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (c cache) beginWork(lock *os.File) (unlock func(), err error) {
	unlock = func() {
		_ = os.RemoveAll(c.work()) // The next build tries again.
		_ = lock.Close()
	}
	if err := errors.Join(os.RemoveAll(c.work()), os.Mkdir(c.work(), 0o755)); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// find returns the program for the source as it is now, or nil. Whatever is wrong with an entry, building it again mends it.
func (c cache) find(key string) *Program {
	data, _ := os.ReadFile(c.path(key + ".json"))
	var in inputs
	if json.Unmarshal(data, &in) != nil {
		return nil
	}
	p, _ := hold(c.path(key + "-" + in.digest()))
	return p
}

func hold(dir string) (*Program, error) {
	used, err := openLocked(filepath.Join(dir, usedFile), 0, shared)
	if err != nil {
		return nil, err
	}
	p := &Program{filepath.Join(dir, executable), used}
	if _, err := os.Stat(p.Path); err != nil { // It was removed just before the lock was taken.
		p.Release()
		return nil, err
	}
	_ = os.Chtimes(used.Name(), time.Time{}, time.Now()) // At worst it is removed too soon.
	return p, nil
}

// add takes in a folder that holds a new program.
func (c cache) add(key string, in inputs, digest, draft string) (*Program, error) {
	dir := c.path(key + "-" + digest)
	data, _ := json.Marshal(in) // It is plain data.
	if err := atomicfile.Write(c.path(key+".json"), data); err != nil {
		return nil, err
	}
	if p, err := hold(dir); err == nil { // An edit has been undone, and with it a change of the inputs.
		return p, nil
	}
	if err := errors.Join(os.WriteFile(filepath.Join(draft, usedFile), nil, 0o644), os.RemoveAll(dir), os.Rename(draft, dir)); err != nil {
		return nil, err
	}
	p, err := hold(dir)
	c.trim()
	return p, err
}

// trim removes the programs that have gone unused for longest, and the records that then have none.
// What cannot be removed stays until next time.
func (c cache) trim() {
	entries, _ := os.ReadDir(string(c))
	var programs []string
	lastUse := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := os.Stat(filepath.Join(c.path(entry.Name()), usedFile)); err == nil {
			programs = append(programs, entry.Name())
			lastUse[entry.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(programs, func(a, b string) int { return lastUse[b].Compare(lastUse[a]) })
	keys := map[string]bool{}
	for i, name := range programs {
		if i < keptPrograms || !removeUnlessHeld(c.path(name)) {
			key, _, _ := strings.Cut(name, "-")
			keys[key] = true
		}
	}
	for _, entry := range entries {
		if key, isRecord := strings.CutSuffix(entry.Name(), ".json"); isRecord && !keys[key] {
			_ = os.Remove(c.path(entry.Name()))
		}
	}
}

// removeUnlessHeld spares a running program, which starts itself again for each worker.
func removeUnlessHeld(dir string) (removed bool) {
	used, err := openLocked(filepath.Join(dir, usedFile), 0, exclusive)
	if err != nil {
		return false
	}
	_ = os.Remove(filepath.Join(dir, executable))
	_ = used.Close() // Windows removes no open file.
	return os.RemoveAll(dir) == nil
}

type lockMode int

const (
	shared lockMode = iota
	exclusive
)

var errLocked = errors.New("another process holds the lock")

// openLocked opens and locks a file without waiting. The lock ends when the file is closed, or its process dies.
func openLocked(path string, flag int, mode lockMode) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|flag, 0o644)
	if err != nil {
		return nil, err
	}
	if err := tryLock(file, mode); err != nil {
		_ = file.Close()
		return nil, &os.PathError{Op: "lock", Path: path, Err: err}
	}
	return file, nil
}
