package access

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// namePattern is slow to compile, and most processes never need it.
var namePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\pN]([\pL\pM\pN_.@ -]*[\pL\pM\pN])?$`)
})

// checkName keeps out what would garble a terminal, pass for another name in a list, or give away a secret.
func checkName(name string) error {
	switch {
	case secret.Issued.MatchString(name):
		return router.Errorf(router.BadRequest, "name: must not be a key or a link's token, since names are shown and recorded")
	case !namePattern().MatchString(name):
		return router.Errorf(router.BadRequest, "name: must start and end with a letter or digit, with only those, spaces and _.@- between")
	}
	return nil
}

const sameNameRule = "case, Unicode form and the number of spaces do not tell names apart"

// foldName is equal for names that a reader would take for one.
func foldName(name string) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			return -1
		}
		return r
	}, name)
	return strings.Join(strings.Fields(norm.NFKC.String(cases.Fold().String(norm.NFKD.String(visible)))), " ")
}

// named returns the items that name can mean. Earlier versions let in names
// that fold alike, and told them apart by all but ASCII case, so a name that is
// equal in that way means its item alone.
func named[T interface{ name() string }](items []T, name string) []T {
	for _, fold := range []func(string) string{lowerASCII, foldName} {
		wanted := fold(name)
		if found := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return fold(item.name()) != wanted }); len(found) > 0 {
			return found
		}
	}
	return nil
}

func lowerASCII(name string) string {
	return strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII {
			return unicode.ToLower(r)
		}
		return r
	}, name)
}
