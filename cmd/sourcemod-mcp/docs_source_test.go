package main

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

// sources reads what the reference pages quote from the code. Most of it is unexported, so it is parsed, not imported.
type sources struct {
	t        *testing.T
	fileSet  *token.FileSet
	standard types.Importer
	checked  map[string]*types.Package
}

func newSources(t *testing.T) *sources {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command, which Wine lacks")
	}
	return &sources{t: t, fileSet: token.NewFileSet(), standard: importer.Default(), checked: map[string]*types.Package{}}
}

func (s *sources) glob(pattern string) []string {
	files, err := doublestar.Glob(os.DirFS(repository), pattern, doublestar.WithFailOnIOErrors())
	if err != nil || len(files) == 0 {
		s.t.Fatalf("no file matches %s: %v", pattern, err)
	}
	return files
}

// parse returns the files of the package whose folder has that name.
func (s *sources) parse(name string) (files []*ast.File) {
	for _, file := range s.glob(fmt.Sprintf("{%s,*/internal/**/%[1]s}/*.go", name)) {
		if !strings.HasSuffix(file, "_test.go") {
			parsed, err := parser.ParseFile(s.fileSet, path.Join(repository, file), nil, parser.ParseComments|parser.SkipObjectResolution)
			if err != nil {
				s.t.Fatal(err)
			}
			files = append(files, parsed)
		}
	}
	return files
}

// Import gives only the package time, which is all that the constants need.
func (s *sources) Import(path string) (*types.Package, error) {
	if path != "time" {
		return nil, fs.ErrNotExist
	}
	return s.standard.Import(path)
}

// constant returns the value of a Go constant, named as pkg.name, or of a SourcePawn #define.
func (s *sources) constant(name string) float64 {
	pkg, expression, isGo := strings.Cut(name, ".")
	if !isGo {
		pkg, expression = "", s.define(name)
	} else if s.checked[pkg] == nil {
		checker := types.Config{Importer: s, IgnoreFuncBodies: true, Error: func(error) {}}
		s.checked[pkg], _ = checker.Check(pkg, s.fileSet, s.parse(pkg), nil) // it fails on the imports that are left out
	}
	found, err := types.Eval(s.fileSet, s.checked[pkg], token.NoPos, expression)
	if err != nil || found.Value == nil || found.Value.Kind() == constant.Unknown {
		s.t.Fatalf("a page in testdata/reference quotes %s, which is no constant: %v", name, err)
	}
	value, _ := constant.Float64Val(found.Value)
	return value
}

func (s *sources) define(name string) string {
	line := regexp.MustCompile(`(?m)^#define ` + name + `\s+([^/\n]+)`)
	for _, file := range s.glob("{plugin/scripting,procedures/internal/pawn}/**/*.{sp,inc}") {
		if found := line.FindStringSubmatch(pageText(s.t, file)); found != nil {
			return found[1]
		}
	}
	return name
}

// declared returns the type or the value that a package declares under a name.
func (s *sources) declared(pkg, name string) ast.Expr {
	for _, file := range s.parse(pkg) {
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok && spec.Name.Name == name {
				return spec.Type
			}
			if spec, ok := node.(*ast.ValueSpec); ok && spec.Names[0].Name == name {
				return spec.Values[0]
			}
		}
	}
	s.t.Fatalf("the package %s declares no %s", pkg, name)
	return nil
}
