package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"

	"go.yaml.in/yaml/v3"
)

// A Format is a kind of file.
type Format struct {
	Holds   string // what one file holds, such as "scenario"
	MaxSize int    // in bytes
}

// Read stops just past the largest size, for the file may be a pipe that never ends.
func (f Format) Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, int64(f.MaxSize)+1))
}

// A Document is a file that has been parsed. A nil one has no lines.
type Document struct {
	format Format
	root   *yaml.Node // nil if the file is empty
	places map[string]place
	// lenient passes over unknown keys.
	lenient bool
}

// Parse reads the one document that a file may hold.
func (f Format) Parse(data []byte) (*Document, error) {
	if len(data) > f.MaxSize {
		return nil, fmt.Errorf("a %s file is at most %d MB", f.Holds, f.MaxSize>>20)
	}
	d := &Document{format: f, places: map[string]place{"": {line: 1}}}
	for stream := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var next yaml.Node
		switch err := stream.Decode(&next); {
		case errors.Is(err, io.EOF) && d.root == nil:
			return d, nil
		case errors.Is(err, io.EOF):
			return d, checkAliases(d.root)
		case err != nil:
			return nil, err
		case next.Content[0].Tag == "!!null":
		case d.root != nil:
			return nil, fmt.Errorf("line %d: a file holds one %s, and a second begins here", next.Line, f.Holds)
		default:
			d.root = next.Content[0]
		}
	}
}

// Decode fills a struct, and leaves alone what the document does not mention.
func Decode[T any](d *Document, into *T) error {
	if d.root == nil {
		return nil
	}
	return d.decode(spot{name: "a " + d.format.Holds}, d.root, reflect.ValueOf(into).Elem())
}

// DecodePart is Decode for a struct that has only some of the keys.
func DecodePart[T any](d *Document, into *T) error {
	d.lenient = true
	defer func() { d.lenient = false }()
	return Decode(d, into)
}

// Has reports whether decoding has come across a path, such as "workload.clients".
func (d *Document) Has(path string) bool { return d.places[path].line != 0 }
