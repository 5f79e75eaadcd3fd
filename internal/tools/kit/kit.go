package kit

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/program"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targetfile"
)

// A Kit is a target file and, once it has been built, its parts. It passes between processes as JSON.
type Kit struct {
	Name   string
	Source scenario.Source
	Path   string // as errors give it
	Text   []byte
	Parts  targetfile.Parts

	// packed is where this executable holds the node and the client, if it does.
	packed []span
	// unpacked keeps them open.
	unpacked []*os.File
}

// Read reads the target file of a reference. A target that comes with simrun is taken from the library, and keeps its name.
func Read(ctx context.Context, library program.Library, ref program.Reference) (*Kit, error) {
	path, err := library.PathOf(ctx, ref.Source)
	if err != nil {
		return nil, err
	}
	k := &Kit{Source: ref.Source, Path: FromHere(path)}
	if ref.Source.Package != "" {
		k.Name = ref.Name
	}
	k.Text, err = targetfile.Read(k.Path)
	if err != nil {
		return nil, err
	}
	f, err := k.File()
	if err != nil {
		return nil, err
	}
	k.Name = f.Name
	return k, nil
}

// FromHere shortens a path that lies below the working folder.
func FromHere(path string) string {
	here, _ := os.Getwd() // Without one, nothing is below it.
	here, _ = filepath.EvalSymlinks(here)
	if relative, below := gotool.Below(here, path); below {
		return relative
	}
	return path
}

// File returns what the target file says.
func (k *Kit) File() (*targetfile.File, error) {
	f, err := targetfile.Parse(k.Path, k.Text)
	if err != nil {
		return nil, err
	}
	f.Name = cmp.Or(k.Name, f.Name)
	return f, nil
}

// Build gets the parts: from this executable if it carries the kit, and otherwise from the source.
func (k *Kit) Build(ctx context.Context, how targetfile.Building) error {
	if k.packed != nil {
		return k.unpack()
	}
	f, err := k.File()
	if err != nil {
		return err
	}
	k.Parts, err = f.Build(ctx, filepath.Dir(k.Path), how)
	return err
}

// Target returns the target, which can run once the kit has been built.
func (k *Kit) Target() (*scenario.Target, error) {
	f, err := k.File()
	if err != nil {
		return nil, err
	}
	t, err := f.Assemble(k.Parts)
	if err != nil {
		return nil, err
	}
	t.Source = k.Source
	return t, nil
}

// Programs returns the node and the client.
func (k *Kit) Programs() []*targetfile.Part {
	return []*targetfile.Part{&k.Parts.Node, &k.Parts.Client}
}

// Digest names the contents of a kit that has been built, wherever they lie.
func (k *Kit) Digest() (string, error) {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode([]any{k.Text, k.Parts.Node.Copies, k.Parts.Client.Copies}) // They are plain data.
	for _, part := range k.Programs() {
		if _, err := copyFile(hash, part.Executable); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

func copyFile(to io.Writer, path string) (size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return io.Copy(to, file)
}
