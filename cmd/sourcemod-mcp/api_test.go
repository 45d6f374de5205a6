package main

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Every exported name is a promise, so a change to one must show in a diff.
func TestExportedAPI(t *testing.T) {
	t.Parallel()
	const root = "../.."
	var declarations []string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "cmd", "internal", "node_modules", "peers", "testdata"}, entry.Name()):
			return fs.SkipDir
		case strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go"):
			pkg := strings.TrimPrefix(filepath.ToSlash(filepath.Dir(path)), root+"/")
			for _, declaration := range exportedIn(t, path) {
				declarations = append(declarations, pkg+": "+declaration+"\n")
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(declarations)
	matchSnapshot(t, "testdata/api.txt", strings.Join(slices.Compact(declarations), ""))
}

func exportedIn(t *testing.T, path string) (declarations []string) {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	ast.FileExports(file)
	add := func(node any) {
		var text strings.Builder
		if err := format.Node(&text, token.NewFileSet(), node); err != nil {
			t.Fatal(err)
		}
		declarations = append(declarations, text.String())
	}
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			if d.Body = nil; d.Recv == nil || isExportedType(d.Recv.List[0].Type) {
				add(d)
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				add(&ast.GenDecl{Tok: d.Tok, Specs: []ast.Spec{spec}})
			}
		}
	}
	return declarations
}

func isExportedType(receiver ast.Expr) bool {
	for node := range ast.Preorder(receiver) {
		if name, ok := node.(*ast.Ident); ok {
			return name.IsExported()
		}
	}
	return false
}
