package apiindex

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

var declarations = []struct {
	name, source string
	want         []Symbol
}{
	{
		"native with a doc comment",
		"/**\n * Heals.\n *\n * @param client    Who.\n */\nnative void Heal(int client,\n\tconst char[] why = \"a;b\");",
		[]Symbol{{Name: "Heal", Kind: "native", Signature: `native void Heal(int client, const char[] why = "a;b")`, Doc: "Heals.\n@param client Who.", Line: 6}},
	},
	{
		"a comment far above is not its doc",
		"/* Licence */\n\nforward Action OnHeal();",
		[]Symbol{{Name: "OnHeal", Kind: "forward", Signature: "forward Action OnHeal()", Line: 3}},
	},
	{
		"deprecation reaches only the next symbol",
		"/** Old. */\n#pragma deprecated Use New\nstock int Old() { return '}'; }\nstock int New() { if (1) { return 2; } }",
		[]Symbol{
			{Name: "Old", Kind: "stock", Signature: "stock int Old()", Doc: "Old.", Deprecated: "Use New", Line: 3},
			{Name: "New", Kind: "stock", Signature: "stock int New()", Line: 4},
		},
	},
	{
		"deprecation in a comment",
		"/**\n * @deprecated  Use New.\n */\nnative void Old();",
		[]Symbol{{Name: "Old", Kind: "native", Signature: "native void Old()", Doc: "@deprecated Use New.", Deprecated: "Use New.", Line: 4}},
	},
	{
		"old syntax without semicolons",
		"native Float:Speed(client, String:name[])\nnative\nbool:Fast(Float:v[3] = {0.0, 0.0, 0.0})\n",
		[]Symbol{
			{Name: "Speed", Kind: "native", Signature: "native Float:Speed(client, String:name[])", Line: 1},
			{Name: "Fast", Kind: "native", Signature: "native bool:Fast(Float:v[3] = {0.0, 0.0, 0.0})", Line: 2},
		},
	},
	{
		"methodmap",
		"methodmap Bag < Handle {\n// Makes one.\n// Close it.\npublic native Bag();\npublic void Drop() { delete this; }\nproperty int Size {\npublic native get();\n}\n};",
		[]Symbol{
			{Name: "Bag", Kind: "methodmap", Signature: "methodmap Bag < Handle", Line: 1},
			{Name: "Bag.Bag", Kind: "method", Signature: "public native Bag()", Doc: "Makes one.\nClose it.", Line: 4},
			{Name: "Bag.Drop", Kind: "method", Signature: "public void Drop()", Line: 5},
			{Name: "Bag.Size", Kind: "property", Signature: "property int Size { get; }", Line: 6},
		},
	},
	{
		"enums",
		"enum Side {\nRed = (1 << 1), /**< Warm. */\nBlue // Cold.\n};\nenum { Loose, }\nenum struct Spot { float at[3];\nvoid Go() {} }",
		[]Symbol{
			{Name: "Side", Kind: "enum", Signature: "enum Side { Red, Blue }", Line: 1},
			{Name: "Red", Kind: "constant", Signature: "Side Red = (1 << 1)", Doc: "Warm.", Line: 2},
			{Name: "Blue", Kind: "constant", Signature: "Side Blue", Doc: "Cold.", Line: 3},
			{Name: "Loose", Kind: "constant", Signature: "Loose", Line: 5},
			{Name: "Spot", Kind: "struct", Signature: "enum struct Spot", Line: 6},
			{Name: "Spot.at", Kind: "field", Signature: "float at[3]", Line: 6},
			{Name: "Spot.Go", Kind: "method", Signature: "void Go()", Line: 7},
		},
	},
	{
		"defines, but not include guards",
		"#define _x_included\n#define HOME \"http://x\" // Where.\n#define TWICE(%1) \\\n  (%1 * 2)\n",
		[]Symbol{
			{Name: "HOME", Kind: "define", Signature: `#define HOME "http://x"`, Doc: "Where.", Line: 2},
			{Name: "TWICE", Kind: "define", Signature: "#define TWICE(%1) (%1 * 2)", Line: 3},
		},
	},
	{
		"callback types",
		"typedef Done = function void (int n);\ntypeset Tick {\nfunction void ();\n};",
		[]Symbol{
			{Name: "Done", Kind: "typedef", Signature: "typedef Done = function void (int n)", Line: 1},
			{Name: "Tick", Kind: "typedef", Signature: "typeset Tick { function void (); }", Line: 2},
		},
	},
	{
		"what a plugin cannot use is left out",
		"// native void Gone();\npublic SharedPlugin __pl_x = { name = \"x\" };\npublic void __pl_x_SetNTVOptional() {}\nstatic stock void Own() {}\npublic const int Most;",
		[]Symbol{{Name: "Most", Kind: "constant", Signature: "public const int Most", Line: 5}},
	},
	{
		"braces that do not pair across an #else",
		"stock void A() {\n#if X\nif (1) {\n#else\nif (2) {\n#endif\n}\n}\nstock void B() {}",
		[]Symbol{{Name: "A", Kind: "stock", Signature: "stock void A()", Line: 1}, {Name: "B", Kind: "stock", Signature: "stock void B()", Line: 9}},
	},
}

func TestParse(t *testing.T) {
	for _, test := range declarations {
		t.Run(test.name, func(t *testing.T) {
			asSavedOnWindows := "\uFEFF" + strings.ReplaceAll(test.source, "\n", "\r\n")
			for _, source := range []string{test.source, asSavedOnWindows} {
				var got []Symbol
				for _, symbol := range new(parser).parse(source).symbols {
					got = append(got, symbol.shown())
				}
				if diff := cmp.Diff(test.want, got, cmpopts.EquateEmpty()); diff != "" {
					t.Errorf("parse(%q) (-want +got):\n%s", source, diff)
				}
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	for _, test := range declarations {
		f.Add(test.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		lines := 1 + strings.Count(source, "\n")
		for _, symbol := range new(parser).parse(source).symbols {
			if symbol.Name == "" || symbol.Line < 1 || symbol.Line > lines {
				t.Errorf("a source of %d lines gave %+v", lines, symbol)
			}
		}
	})
}
