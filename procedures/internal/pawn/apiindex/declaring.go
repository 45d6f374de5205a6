package apiindex

import (
	"context"
	"slices"
	"strings"
)

// Declaring returns the include to name for each native, or marker of an
// extension or library such as __ext_sdktools, that an include declares.
func (x *Index) Declaring(ctx context.Context, symbols ...string) map[string]string {
	x.mu.Lock()
	defer x.mu.Unlock()
	api := x.wholeAPI(ctx)
	api = slices.Concat(api, x.definitions(ctx))
	includes := map[string]string{}
	for _, symbol := range symbols {
		// The getter of a property is the native Type.Member.get.
		name := strings.TrimSuffix(strings.TrimSuffix(symbol, ".get"), ".set")
		if i := slices.IndexFunc(api, func(e entry) bool { return e.Name == name && e.Include != "" }); i >= 0 {
			includes[symbol] = api[i].Include
		}
		for _, s := range []*shelf{&x.scripting, &x.server, &x.checkouts} {
			for _, f := range s.files {
				if f.include != "" && slices.Contains(f.markers, symbol) {
					includes[symbol] = f.include
				}
			}
		}
	}
	return includes
}
