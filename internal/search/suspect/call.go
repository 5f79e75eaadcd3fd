package suspect

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A Cause is something that makes runs differ.
type Cause string

// The causes that can be seen in the source.
const (
	WallClock  Cause = "the wall clock"
	Randomness Cause = "global randomness"
	Goroutine  Cause = "a goroutine"
)

// A Call is a place in the source that may be at fault.
type Call struct {
	Cause   Cause
	Text    string // such as "node.go:42 calls time.Now"
	FileRan bool   // its file was seen on a stack, and is not only in the same package as one that was
}

// callsIn returns the suspect calls and go statements of one file.
func callsIn(name string) (calls []Call, err error) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	imports := importsOf(file)
	add := func(at ast.Node, cause Cause, what string) {
		text := fmt.Sprintf("%s:%d %s", path.Base(name), positions.Position(at.Pos()).Line, what)
		calls = append(calls, Call{Cause: cause, Text: text})
	}
	for _, declaration := range file.Decls {
		_, inFunction := declaration.(*ast.FuncDecl)
		ast.Inspect(declaration, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncLit:
				inFunction = true
			case *ast.GoStmt:
				add(node, Goroutine, "starts one")
			case *ast.CallExpr:
				pkg, function := callee(node)
				if cause := causeOf(imports[pkg], function, inFunction); cause != "" {
					add(node, cause, "calls "+pkg+"."+function)
				}
			}
			return true
		})
	}
	return calls, nil
}

// importsOf returns the paths of a file's imports by the names that it uses for them. math/rand/v2 counts as math/rand.
func importsOf(file *ast.File) map[string]string {
	imports := map[string]string{}
	for _, spec := range file.Imports {
		pkg, _ := strconv.Unquote(spec.Path.Value) // It has been parsed.
		pkg = strings.TrimSuffix(pkg, "/v2")
		name := path.Base(pkg)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		imports[name] = pkg
	}
	return imports
}

// callee returns the two names in a call of the form pkg.Function(), or nothing for any other call.
func callee(call *ast.CallExpr) (pkg, function string) {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		if name, ok := selector.X.(*ast.Ident); ok {
			return name.Name, selector.Sel.Name
		}
	}
	return "", ""
}

var clockFunctions = []string{"Now", "Since", "Until", "After", "AfterFunc", "NewTimer", "NewTicker"}

// causeOf returns what a call brings into a run, or nothing. A call outside any function sets a global variable.
func causeOf(pkg, function string, inFunction bool) Cause {
	switch pkg {
	case "time":
		// A time that is read once, as the program starts, is the same in all its runs.
		if inFunction && slices.Contains(clockFunctions, function) {
			return WallClock
		}
	case "math/rand":
		// A generator that a function makes for itself can be seeded from the run. A global one is shared by all runs.
		makesOwnGenerator := inFunction && strings.HasPrefix(function, "New")
		if !makesOwnGenerator {
			return Randomness
		}
	case "crypto/rand":
		return Randomness
	}
	return ""
}
