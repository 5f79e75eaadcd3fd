package files_test

import (
	"bytes"
	"maps"
	"math/bits"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quorumsim/quorumsim/internal/engine/files"
	"github.com/quorumsim/quorumsim/internal/guest/tree"
	"github.com/quorumsim/quorumsim/sim"
)

// A world does the same to a disk and to its model.
type world struct {
	model
	disk   *files.Disk
	next   int64    // inode
	inodes []int64  // that the program has seen, and may hold open
	syncs  []func() // in progress
}

func newWorld(ext4 bool) *world {
	w := &world{model: model{ext4: ext4}, disk: files.New(ext4)}
	w.believe(w.restart())
	return w
}

// restart returns what a new process finds.
func (w *world) restart() state {
	w.disk.Reopen()
	found := tree.New()
	for c := range w.disk.Image {
		found.Apply(c)
	}
	s := state{paths: map[string]int64{}, data: map[int64][]byte{}}
	var visit func(name string, n *tree.Inode)
	visit = func(name string, n *tree.Inode) {
		s.paths[name] = n.Number
		if !n.IsDir() {
			s.data[n.Number] = make([]byte, n.Size)
			n.ReadAt(s.data[n.Number], 0)
		}
		for entry, below := range n.Entries {
			visit(path.Join(name, entry), below)
		}
	}
	visit(".", found.Inode(tree.Root))
	w.next, w.inodes, w.syncs = found.Next(), slices.Sorted(maps.Values(s.paths)), nil
	maps.DeleteFunc(w.versions, func(inode int64, _ []version) bool { return inode >= w.next }) // Their numbers are used again.
	return s
}

// believe starts the model anew, from a state that is durable.
func (w *world) believe(s state) {
	w.model = model{ext4: w.ext4, base: names{}, versions: map[int64][]version{}, synced: map[int64]int{}, touched: map[int64]int{}}
	for name, inode := range s.paths {
		if name != "." {
			w.base[tree.Entry{Dir: s.paths[path.Dir(name)], Name: path.Base(name)}] = inode
		}
	}
	for inode, data := range s.data {
		w.versions[inode] = []version{{data: data}}
	}
}

func (w *world) change(c tree.Change) {
	w.apply(c)
	w.disk.Apply(c)
}

func (w *world) inode(name string) int64 { return w.names().paths()[name] }

func (w *world) entry(name string) tree.Entry {
	return tree.Entry{Dir: w.inode(path.Dir(name)), Name: path.Base(name)}
}

func (w *world) create(name string, mode uint32) int64 {
	inode := w.next
	w.next, w.inodes = inode+1, append(w.inodes, inode)
	w.change(tree.Change{Op: tree.Make, Inode: inode, Mode: mode})
	w.change(tree.Change{Op: tree.Link, Inode: inode, To: w.entry(name)})
	return inode
}

func (w *world) rename(from, to string) {
	w.change(tree.Change{Op: tree.Rename, Inode: w.inode(from), From: w.entry(from), To: w.entry(to)})
}

func (w *world) write(inode int64, offset int, data []byte) {
	w.change(tree.Change{Op: tree.Write, Inode: inode, Offset: int64(offset), Data: data})
}

func (w *world) startSync(inode int64) (complete func()) {
	began, inModel := w.disk.Now(), w.beginSync(inode)
	return func() {
		w.disk.Sync(inode, began)
		inModel()
	}
}

func (w *world) sync(inode int64) { w.startSync(inode)() }

// mostNameChanges bounds the model's search.
const mostNameChanges = 9

// changeNames does what a kernel would allow with two paths, if anything.
func (w *world) changeNames(t *rapid.T) {
	paths := w.names().paths()
	all := slices.Sorted(maps.Keys(paths))
	folders := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return w.isFile(paths[name]) })
	from := rapid.SampledFrom(all).Draw(t, "from")
	to := path.Join(rapid.SampledFrom(folders).Draw(t, "folder"), rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "name"))
	isEmpty := func(name string) bool {
		return !slices.ContainsFunc(all, func(other string) bool { return strings.HasPrefix(other, name+"/") })
	}
	source, target := paths[from], paths[to]
	canReplace := target == 0 || target != source && w.isFile(target) == w.isFile(source) && isEmpty(to)
	switch do := rapid.SampledFrom([]string{"create", "mkdir", "link", "rename", "rename", "remove"}).Draw(t, "do"); {
	case len(w.changes) == mostNameChanges:
	case do == "rename" && from != "." && canReplace && !strings.HasPrefix(to, from+"/"):
		w.rename(from, to)
	case do == "remove" && from != "." && isEmpty(from):
		w.change(tree.Change{Op: tree.Unlink, Inode: source, From: w.entry(from)})
	case target != 0:
	case do == "link" && w.isFile(source):
		w.change(tree.Change{Op: tree.Link, Inode: source, To: w.entry(to)})
	case do == "mkdir":
		w.create(to, tree.Directory)
	default:
		w.create(to, tree.Regular)
	}
}

func (w *world) changeData(t *rapid.T) {
	open := slices.DeleteFunc(slices.Clone(w.inodes), func(inode int64) bool { return !w.isFile(inode) })
	if len(open) == 0 {
		return
	}
	inode := rapid.SampledFrom(open).Draw(t, "file")
	offset := rapid.SampledFrom([]int{len(w.data(inode)), len(w.data(inode)), 0, 100, 512, 700, 4000}).Draw(t, "offset")
	length := rapid.SampledFrom([]int{600, 0, 1, 512, 1300}).Draw(t, "length")
	if length == 0 {
		w.change(tree.Change{Op: tree.Resize, Inode: inode, Offset: int64(offset)})
		return
	}
	w.write(inode, offset, bytes.Repeat([]byte{1 + byte(w.disk.Now()%255)}, length))
}

func (w *world) act(t *rapid.T) {
	switch rapid.SampledFrom([]string{"names", "data", "names", "data", "data", "sync", "sync", "kill"}).Draw(t, "act") {
	case "names":
		w.changeNames(t)
	case "data":
		w.changeData(t)
	case "sync":
		inode := rapid.SampledFrom(append(slices.Clone(w.inodes), files.Everything)).Draw(t, "inode")
		w.syncs = append(w.syncs, w.startSync(inode))
	case "kill":
		require.Equal(t, w.state(), w.restart(), "a kill loses nothing")
	}
	if len(w.syncs) > 0 && rapid.Bool().Draw(t, "a sync completes") {
		i := rapid.IntRange(0, len(w.syncs)-1).Draw(t, "which")
		w.syncs[i]()
		w.syncs = slices.Delete(w.syncs, i, i+1)
	}
}

func TestAPowerFailureLeavesWhatTheModelAllows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(rapid.Bool().Draw(t, "ext4"))
		for range 12 {
			for range rapid.IntRange(5, 25).Draw(t, "acts") {
				w.act(t)
			}
			var dice *sim.Rand
			if seed := rapid.Uint64().Draw(t, "seed"); seed%8 != 7 {
				dice = new(sim.NewRand(seed))
			}
			before, loss := w.state(), w.disk.PowerOff(dice)
			after := w.restart()
			require.True(t, w.allows(after), "found %v as %v, after %+v", after, after.paths, w.changes)
			if loss.Changes == 0 {
				require.Equal(t, before, after, "no loss was told of")
			}
			w.believe(after)
		}
	})
}

// sectors returns a sector of each letter.
func sectors(letters string) (data []byte) {
	for _, letter := range []byte(letters) {
		data = append(data, bytes.Repeat([]byte{letter}, files.SectorSize)...)
	}
	return data
}

// String shows each file with a letter for each sector.
func (s state) String() string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(s.paths))[1:] {
		word := name + "="
		for sector := range slices.Chunk(s.data[s.paths[name]], files.SectorSize) {
			word += string(max(sector[0], '_'))
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

func withFile(ext4 bool, letters string) (*world, int64) {
	w := newWorld(ext4)
	f := w.create("f", tree.Regular)
	w.write(f, 0, sectors(letters))
	w.sync(files.Everything)
	return w, f
}

func TestEveryOutcomeThatIsAllowedOccurs(t *testing.T) {
	for name, c := range map[string]struct {
		do        func(w *world, f int64)
		both      string // the outcomes of either order
		onlyPOSIX string
	}{
		"an overwrite": {do: func(w *world, f int64) { w.write(f, 0, sectors("bc")) }, both: "f=aa, f=ba, f=ac, f=bc"},
		"an append": {
			do:   func(w *world, f int64) { w.write(f, 2*files.SectorSize, sectors("bc")) },
			both: "f=aa, f=aab, f=aabc", onlyPOSIX: "f=aa_c, f=aab_, f=aa__",
		},
		"a cut and a write": {
			do: func(w *world, f int64) {
				w.change(tree.Change{Op: tree.Resize, Inode: f})
				w.write(f, 0, sectors("b"))
			},
			both: "f=aa, f=, f=b", onlyPOSIX: "f=_",
		},
		"a write during a sync": {
			do: func(w *world, f int64) {
				w.write(f, 0, sectors("b"))
				defer w.startSync(f)()
				w.write(f, 0, sectors("c"))
			},
			both: "f=ba, f=ca",
		},
		"a new file that is synced": {
			do:   func(w *world, _ int64) { w.sync(w.create("g", tree.Regular)) },
			both: "f=aa g=", onlyPOSIX: "f=aa",
		},
		"two names": {
			do: func(w *world, _ int64) {
				w.create("g", tree.Regular)
				w.create("h", tree.Regular)
			},
			both: "f=aa, f=aa g=, f=aa g= h=", onlyPOSIX: "f=aa h=",
		},
		"a file that replaces another": {
			do: func(w *world, _ int64) {
				w.write(w.create("g", tree.Regular), 0, sectors("b"))
				w.rename("g", "f")
				w.sync(tree.Root)
			},
			both: "f=b", onlyPOSIX: "f=, f=_",
		},
	} {
		for ext4, want := range map[bool]string{true: c.both, false: strings.TrimSuffix(c.both+", "+c.onlyPOSIX, ", ")} {
			outcomes := map[string]bool{}
			for seed := range uint64(200) {
				w, f := withFile(ext4, "aa")
				c.do(w, f)
				w.disk.PowerOff(new(sim.NewRand(seed)))
				found := w.restart()
				require.True(t, w.allows(found), "%s: %v", name, found)
				outcomes[found.String()] = true
			}
			assert.ElementsMatch(t, strings.Split(want, ", "), slices.Collect(maps.Keys(outcomes)), "%s, ext4 %v", name, ext4)
		}
	}
}

func TestTheModelRejects(t *testing.T) {
	w, f := withFile(true, "aa")
	w.write(f, 0, sectors("b"))
	w.sync(f)
	w.write(f, 2*files.SectorSize, sectors("cd"))
	for letters, allowed := range map[string]bool{"bac": true, "aa": false, "b": false, "ba\x00d": false, "badc": false} {
		assert.Equal(t, allowed, w.allows(state{w.state().paths, map[int64][]byte{f: sectors(letters)}}), letters)
	}
	assert.False(t, w.allows(state{paths: map[string]int64{".": tree.Root}}))
}

func TestALossIsToldInWords(t *testing.T) {
	w, f := withFile(false, "aa")
	assert.Empty(t, w.disk.PowerOff(nil).String())
	w.write(f, 2*files.SectorSize, sectors("bbbbbbbb"))
	assert.Equal(t, "the last 4 KB of f were not synced", w.disk.PowerOff(nil).String())
	w.rename("f", "g")
	assert.Equal(t, "the renaming of f to g was not synced", w.disk.PowerOff(nil).String())
}

func TestAFlipChangesOneBitOfAFileThatMatches(t *testing.T) {
	for seed := range uint64(20) {
		w := newWorld(false)
		w.disk.Preload(map[string]string{"wal/0": strings.Repeat("x", 5000), "wal/empty": "", "db": "x"}, 0)
		want, dice := w.restart(), sim.NewRand(seed)
		_, _, found := w.disk.Flip("empty", &dice)
		require.False(t, found)
		name, offset, found := w.disk.Flip("wal", &dice)
		require.True(t, found)
		require.Equal(t, "wal/0", name)
		got := w.restart()
		flipped := got.data[got.paths[name]][offset]
		require.Equal(t, 1, bits.OnesCount8(flipped^'x'))
		want.data[want.paths[name]][offset] = flipped
		require.Equal(t, want, got)
	}
}

func TestAKillKeepsATimeThatWasSetAfterAWrite(t *testing.T) {
	w, f := withFile(false, "a")
	w.disk.Apply(tree.Change{Op: tree.Write, Inode: f, At: 9, Data: []byte("b")})
	w.disk.Apply(tree.Change{Op: tree.Make, Inode: f, At: 5, Mode: tree.Regular})
	found := tree.New()
	for c := range w.disk.Image {
		found.Apply(c)
	}
	require.EqualValues(t, 5, found.Inode(f).Modified)
}
