package kit

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// An executable that carries kits goes on after its own end, where the system does not look:
//
//	simrun | programs | manifest | the manifest's size, in 8 bytes | magic
const magic = "\x00quorumsim kits\n"

const trailerSize = int64(8 + len(magic))

type manifest struct {
	Simrun int64 // its size
	Kits   []packedKit
}

type packedKit struct {
	Kit
	Spans []span // of the node and the client
}

type span struct{ Offset, Size int64 }

// Pack writes an executable that is the simrun in the file base, and carries some kits in place of any that it did.
func Pack(path, base string, kits ...*Kit) error {
	draft, err := os.CreateTemp(filepath.Dir(path), ".simrun-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(pack(draft, base, kits), draft.Chmod(0o755), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func pack(to io.Writer, base string, kits []*Kit) (err error) {
	var m manifest
	m.Simrun, err = CopySimrun(to, base)
	if err != nil {
		return err
	}
	end := m.Simrun
	for _, k := range kits {
		packed := packedKit{Kit: *k}
		packed.Path = filepath.Base(k.Path)
		for _, part := range packed.Programs() {
			size, err := copyFile(to, part.Executable)
			if err != nil {
				return err
			}
			packed.Spans = append(packed.Spans, span{end, size})
			part.Executable = ""
			end += size
		}
		m.Kits = append(m.Kits, packed)
	}
	data, _ := json.Marshal(m) // It is plain data.
	data = binary.LittleEndian.AppendUint64(data, uint64(len(data)))
	_, err = to.Write(append(data, magic...))
	return err
}

// CopySimrun copies an executable without the kits that it carries.
func CopySimrun(to io.Writer, path string) (size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	m, err := readManifest(file)
	if err != nil {
		return 0, err
	}
	return io.CopyN(to, file, m.Simrun)
}

// readManifest returns one with no kits for an ordinary executable.
func readManifest(file *os.File) (manifest, error) {
	info, err := file.Stat()
	if err != nil {
		return manifest{}, err
	}
	m, end := manifest{Simrun: info.Size()}, info.Size()-trailerSize
	trailer := make([]byte, trailerSize)
	if _, err := file.ReadAt(trailer, end); err != nil || string(trailer[8:]) != magic {
		return m, nil
	}
	size := int64(binary.LittleEndian.Uint64(trailer))
	if err := json.NewDecoder(io.NewSectionReader(file, end-size, size)).Decode(&m); err != nil {
		return m, fmt.Errorf("%s is damaged; write it again with `simrun build`: %w", file.Name(), err)
	}
	return m, nil
}

func openSelf() (*os.File, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.Open(self)
}

// Carried returns the kits in this executable. They have yet to be built.
func Carried() (kits []*Kit, err error) {
	self, err := openSelf()
	if err != nil {
		return nil, nil // A program may be started without the right to read it. If it needs a kit, it will say which.
	}
	defer self.Close()
	m, err := readManifest(self)
	for _, packed := range m.Kits {
		packed.packed = packed.Spans
		kits = append(kits, &packed.Kit)
	}
	return kits, err
}

func (k *Kit) unpack() error {
	if k.unpacked != nil {
		return nil
	}
	self, err := openSelf()
	if err != nil {
		return err
	}
	defer self.Close()
	for i, part := range k.Programs() {
		file, path, err := inMemory(io.NewSectionReader(self, k.packed[i].Offset, k.packed[i].Size))
		if err != nil {
			return fmt.Errorf("cannot unpack the programs of %s: %w", k.Name, err)
		}
		k.unpacked = append(k.unpacked, file)
		part.Executable = path
	}
	return nil
}
