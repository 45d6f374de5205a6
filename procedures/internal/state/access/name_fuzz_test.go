package access

import (
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

func FuzzNamesThatReadAlike(f *testing.F) {
	for _, seed := range []string{"Night  Shift", "Straße", "ｏｗｎｅｒ\ufe0f", "Cafe\u0301"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if checkName(name) != nil {
			return
		}
		for _, alike := range []string{lowerASCII(name), norm.NFD.String(name), strings.ReplaceAll(name, " ", "  ")} {
			if foldName(alike) != foldName(name) {
				t.Errorf("%+q and %+q are two names", name, alike)
			}
		}
	})
}
