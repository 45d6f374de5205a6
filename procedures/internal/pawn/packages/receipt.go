package packages

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/spelling"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/workspace"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Origin says where a package came from.
type Origin struct {
	Version     string    `json:"version,omitempty" jsonschema_description:"From the archive's name."`
	Source      string    `json:"source"`
	SHA256      string    `json:"sha256,omitempty"`
	InstalledAt time.Time `json:"installedAt"`
}

// A receipt is what the store keeps of an installed package. Stored receipts must stay readable.
type receipt struct {
	Origin
	Files map[string]ownedFile `json:"files"` // by the package's name for each

	stored string // empty if the package is not installed
}

type ownedFile struct {
	// Version is that of the package's copy, even where the server kept its own.
	Version string `json:"version"`
	// Found says that the server had such a file before the package did.
	Found bool `json:"found,omitempty"`
}

// isCore reports whether the package is a release of SourceMod or Metamod.
func (r receipt) isCore() bool { return slices.ContainsFunc(r.names(), isCore) }

func (r receipt) names() []string { return slices.Sorted(maps.Keys(r.Files)) }

// receipts has every package of a server, by name.
type receipts map[string]receipt

func (p *Packages) receipts(ctx context.Context) (receipts, error) {
	stored, err := p.Files.Receipts(ctx)
	all := receipts{}
	for name, text := range stored {
		r := receipt{stored: text}
		if err := json.Unmarshal([]byte(text), &r); err != nil {
			return nil, fmt.Errorf("read the record of the package %s: %w", name, err)
		}
		all[name] = r
	}
	return all, err
}

func (all receipts) find(name string) (receipt, error) {
	if r, found := all[name]; found {
		return r, nil
	}
	message := fmt.Sprintf("name: no package %q is installed; list_packages names those that are", name)
	if meant, ok := spelling.Nearest(name, slices.Sorted(maps.Keys(all))); ok {
		message += "; did you mean " + meant + "?"
	}
	return receipt{}, router.Errorf(router.NotFound, "%s", message)
}

// ownersBut returns the package of each file by its identity, but for one package's files.
func (all receipts) ownersBut(name string) map[string]string {
	owners := map[string]string{}
	for owner, r := range all {
		for file := range r.Files {
			if owner != name {
				owners[identity(file)] = owner
			}
		}
	}
	return owners
}

// A spot is where one of a package's files is on the server, or is to go.
type spot struct {
	name    string // differs from the package's if the owner has turned the plugin on or off
	path    workspace.Path
	version string // of what is there now; empty for nothing
}

// locate follows a plugin into and out of the disabled folder, unless the package has a file in both places.
func (p *Packages) locate(ctx context.Context, r receipt, name string) (spot, error) {
	candidates := []string{name}
	if isPlugin(name) {
		on := whenOn(name)
		off := disabledDir + strings.TrimPrefix(on, pluginsDir)
		if r.Files[on].Version == "" || r.Files[off].Version == "" {
			candidates = []string{on, off}
		}
	}
	var empty spot
	for _, candidate := range candidates {
		at, err := p.Files.PackageFile(ctx, candidate)
		if err != nil {
			return spot{}, err
		}
		version, err := at.Version(ctx)
		if err != nil || version != "" {
			return spot{candidate, at, version}, err
		}
		if candidate == name {
			empty = spot{name, at, ""}
		}
	}
	return empty, nil
}
