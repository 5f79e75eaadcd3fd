package program

import (
	_ "embed"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"text/template"

	"github.com/quorumsim/quorumsim/internal/tools/gotool"
	"github.com/quorumsim/quorumsim/internal/tools/overlay"
	"github.com/quorumsim/quorumsim/scenario"
)

//go:embed main.go.tmpl
var mainText string

// mainTemplate makes the program's main.go from a list of exports.
var mainTemplate = template.Must(template.New("main").Parse(mainText))

// An export is the exported variables of a package. The program picks the targets among them when it starts,
// which leaves their types to the compiler.
type export struct {
	Source    scenario.Source
	Variables []string
}

var errNoTarget = errors.New("exports no target")

// NoTarget returns the error for a package that exports no target.
func NoTarget(pkg string) error {
	return fmt.Errorf("%s %w; declare one outside its test files, as in `var Target = &scenario.Target{...}`", pkg, errNoTarget)
}

func exportOf(source scenario.Source, packages gotool.Packages, files overlay.Files) (export, error) {
	e := export{Source: source}
	pkg := packages[len(packages)-1]
	if pkg.Name == "main" {
		return e, fmt.Errorf("%s is a main package, which cannot be imported; move its target to another package, "+
			"or run it with `go run` if it calls cli.Main", pkg.ImportPath)
	}
	for _, path := range pkg.Sources() {
		file, err := parser.ParseFile(token.NewFileSet(), files.Source(path), nil, parser.SkipObjectResolution)
		if err != nil {
			return e, err
		}
		e.Variables = append(e.Variables, exportedVariables(file)...)
	}
	if e.Variables == nil || !packages.Has(rootModule+"/scenario") {
		return e, NoTarget(pkg.ImportPath)
	}
	return e, nil
}

func exportedVariables(file *ast.File) (names []string) {
	for _, declaration := range file.Decls {
		group, ok := declaration.(*ast.GenDecl)
		if !ok || group.Tok != token.VAR {
			continue
		}
		for _, spec := range group.Specs {
			for _, name := range spec.(*ast.ValueSpec).Names {
				if name.IsExported() {
					names = append(names, name.Name)
				}
			}
		}
	}
	return names
}
