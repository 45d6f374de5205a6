package gate

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// A handler that read confirm by itself would let an agent past a person's approval.
func TestOnlyTheGateReadsConfirm(t *testing.T) {
	t.Parallel()
	files, holds := token.NewFileSet(), 0
	err := filepath.WalkDir("../../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || filepath.Base(filepath.Dir(path)) == "gate" {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			switch name, _ := node.(*ast.Ident); {
			case name == nil:
			case name.Name == "Confirm":
				t.Errorf("%s: embed gate.Confirmation and call its Hold", files.Position(name.Pos()))
			case name.Name == "Hold":
				holds++
			}
		}
		return nil
	})
	if err != nil || holds == 0 {
		t.Errorf("%d gated handlers were found: %v", holds, err)
	}
}
