package yamlfile

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/quorumsim/quorumsim/internal/base/text"
)

// What a file's aliases (*name) may stand for in all. A small file could otherwise stand for gigabytes.
const (
	maxAliasedValues = 1_000_000
	maxAliasedBytes  = 8 << 20
)

// An expansion counts what aliases stand for. It stops at the limits, so it ends even if an alias holds itself.
type expansion struct{ values, bytes int }

func (e *expansion) isTooLarge() bool {
	return e.values > maxAliasedValues || e.bytes > maxAliasedBytes
}

// checkAliases refuses a document whose aliases stand for too much, before anything is made of them.
func checkAliases(root *yaml.Node) error { return new(expansion).check(root) }

func (e *expansion) check(node *yaml.Node) error {
	if node.Kind == yaml.AliasNode {
		e.add(node.Alias)
	}
	if e.isTooLarge() {
		return fmt.Errorf("line %d: with *%.40s, the file's aliases stand for over %s values or %d MB",
			node.Line, node.Value, text.Number(maxAliasedValues), maxAliasedBytes>>20)
	}
	for _, item := range node.Content {
		if err := e.check(item); err != nil {
			return err
		}
	}
	return nil
}

func (e *expansion) add(node *yaml.Node) {
	for pending := []*yaml.Node{node}; len(pending) > 0 && !e.isTooLarge(); {
		last := len(pending) - 1
		node, pending = pending[last], pending[:last]
		if node.Kind == yaml.AliasNode {
			node = node.Alias
		}
		e.values += len(node.Content)
		e.bytes += len(node.Value)
		pending = append(pending, node.Content...)
	}
}
