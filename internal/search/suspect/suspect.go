package suspect

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/traceback"
)

// What a call can bring into a run.
const (
	WallClock  = "the wall clock"
	Randomness = "global randomness"
	Goroutine  = "a goroutine"
)

// A Call is a place in the source that may be at fault.
type Call struct {
	Cause string
	Text  string // such as "node.go:42 calls time.Now"
	Near  bool   // its file is known to have run, and is not only beside one that has
}

// Code is the code under test, as far as it has been seen to run. The zero value is none.
type Code struct {
	seen    map[uintptr]bool
	files   []string
	bubbled bool // it runs where the clock and randomness are simulated
	found   bool
}

// NoteCallers adds the functions that lie on the stack between the caller and the simulator's event loop.
func (c *Code) NoteCallers() {
	var callers [64]uintptr
	stack := callers[:runtime.Callers(2, callers[:])]
	if !slices.ContainsFunc(stack, func(pc uintptr) bool { return !c.seen[pc] }) {
		return
	}
	if c.seen == nil {
		c.seen = map[uintptr]bool{}
	}
	for _, pc := range stack {
		c.seen[pc] = true
	}
	for frames, more := runtime.CallersFrames(slices.Clone(stack)), true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); path.Base(frame.Function) == traceback.EventLoop {
			return
		}
		c.bubbled = c.bubbled || traceback.Package(frame.Function) == traceback.Module+"/sim/bubble"
		if traceback.IsTested(frame.Function) && !slices.Contains(c.files, frame.File) {
			c.files = append(c.files, frame.File)
		}
	}
}

// Found reports whether Calls could read any source.
func (c *Code) Found() bool { return c.found }

// Calls returns the suspect calls in the files that have run, and then those in the rest of their packages.
func (c *Code) Calls() (calls []Call) {
	if c.bubbled {
		return nil
	}
	files := slices.Clone(c.files)
	for _, file := range c.files {
		siblings, _ := filepath.Glob(filepath.Join(filepath.Dir(file), "*.go")) // A folder named like a pattern has none.
		for _, sibling := range siblings {
			if sibling = filepath.ToSlash(sibling); !strings.HasSuffix(sibling, "_test.go") && !slices.Contains(files, sibling) {
				files = append(files, sibling)
			}
		}
	}
	for i, file := range files {
		calls = append(calls, c.callsIn(file, i < len(c.files))...)
	}
	return calls
}

func (c *Code) callsIn(name string, near bool) (calls []Call) {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
	if err != nil {
		return nil // The program may have been built elsewhere.
	}
	c.found = true
	imports := map[string]string{}
	for _, spec := range file.Imports {
		pkg, _ := strconv.Unquote(spec.Path.Value) // It has been parsed.
		if pkg = strings.TrimSuffix(pkg, "/v2"); spec.Name != nil {
			imports[spec.Name.Name] = pkg
		} else {
			imports[path.Base(pkg)] = pkg
		}
	}
	add := func(at ast.Node, cause, what string) {
		calls = append(calls, Call{cause, fmt.Sprintf("%s:%d %s", path.Base(name), positions.Position(at.Pos()).Line, what), near})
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
	return calls
}

func callee(call *ast.CallExpr) (pkg, function string) {
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		if name, ok := selector.X.(*ast.Ident); ok {
			return name.Name, selector.Sel.Name
		}
	}
	return "", ""
}

func causeOf(pkg, function string, inFunction bool) string {
	switch {
	case pkg == "time" && inFunction && slices.Contains([]string{"Now", "Since", "Until", "After", "AfterFunc", "NewTimer", "NewTicker"}, function):
		return WallClock
	case pkg == "crypto/rand", pkg == "math/rand" && (!inFunction || !strings.HasPrefix(function, "New")):
		return Randomness
	}
	return ""
}
