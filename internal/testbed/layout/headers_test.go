package layout

import (
	"go/ast"
	"go/token"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A header may declare what its branches use. One that assigns or calls for effect hides a step, and no linter looks for that.
func TestNoIfOrSwitchHeaderHasAnEffect(t *testing.T) {
	eachFile(t, func(_ string, file *ast.File, places *token.FileSet) {
		for node := range ast.Preorder(file) {
			header := headerOf(node)
			if header == nil {
				continue
			}
			assignment, assigns := header.(*ast.AssignStmt)
			declares := assigns && assignment.Tok == token.DEFINE
			assert.True(t, declares, "%s: put this statement on a line of its own", places.Position(header.Pos()))
		}
	})
}

func headerOf(node ast.Node) ast.Stmt {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init
	case *ast.SwitchStmt:
		return node.Init
	case *ast.TypeSwitchStmt:
		return node.Init
	}
	return nil
}
