// Package setup is what init and doctor do: it finds a game and its settings,
// installs the bridge plugin in it, and checks a set-up.
package setup

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/gamefs/local"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/store"
)

type checkStatus string

const (
	checkOK   checkStatus = "ok"
	checkWarn checkStatus = "warn"
	checkFail checkStatus = "fail"
)

type doctorInput struct {
	Server        string `json:"server,omitempty" validate:"max=32" jsonschema_description:"The server to check. The default is all of them."`
	RetryPassword bool   `json:"retryPassword,omitempty" jsonschema_description:"Try a refused password once more."`
}

type Diagnosis struct {
	OK     bool    `json:"ok" jsonschema_description:"No check failed."`
	Checks []Check `json:"checks"`
}

type Check struct {
	Server string      `json:"server,omitempty"`
	Name   string      `json:"name"`
	Status checkStatus `json:"status" jsonschema_description:"ok, warn or fail."`
	Detail string      `json:"detail"`
	Fix    string      `json:"fix,omitempty"`
}

func passed(name, detail string) Check { return Check{Name: name, Status: checkOK, Detail: detail} }

func warned(name, detail, fix string) Check {
	return Check{Name: name, Status: checkWarn, Detail: detail, Fix: fix}
}

func failed(name, detail, fix string) Check {
	return Check{Name: name, Status: checkFail, Detail: detail, Fix: fix}
}

// A Doctor checks the set-up of a config's servers.
type Doctor struct {
	Servers    *game.Fleet
	ConfigFile string
	// ConfigRead is when the running process read that file.
	ConfigRead time.Time
	DataDir    string
	// CheckStore reads the whole database.
	CheckStore func(context.Context) error
}

func (d Doctor) Check(ctx context.Context, in doctorInput) (Diagnosis, error) {
	servers := d.Servers.Visible(ctx)
	if in.Server != "" {
		s, err := d.Servers.Pick(ctx, in.Server)
		if err != nil {
			return Diagnosis{}, err
		}
		servers = []*game.Server{s}
	}

	byServer := make([][]Check, len(servers))
	var checking sync.WaitGroup
	for i, s := range servers {
		checking.Go(func() {
			if in.RetryPassword && s.Remote != nil {
				s.Remote.RetrySignIn()
			}
			if in.RetryPassword {
				retryPassword(ctx, s.Link)
			}
			byServer[i] = checkServer(ctx, s)
		})
	}
	shared := []Check{checkConfigFile(ctx, d.ConfigFile, d.ConfigRead), d.checkDatabase(ctx)}
	shared = append(shared, checkWorkspaces(ctx, d.Servers.Named(game.DefaultServer).Files)...)
	checking.Wait()

	checks := slices.Concat(shared, slices.Concat(byServer...))
	return Diagnosis{OK: !slices.ContainsFunc(checks, func(c Check) bool { return c.Status == checkFail }), Checks: checks}, nil
}

func checkConfigFile(ctx context.Context, file string, read time.Time) Check {
	switch info, err := (local.Disk{}).Stat(ctx, gamefs.At(file)); {
	case err != nil:
		return warned("config", fmt.Sprintf("There is no %s, so the defaults are in use.", file), runInit+" to write one.")
	case info.ModTime().After(read) && info.ModTime().Before(time.Now()):
		return warned("config", fmt.Sprintf("%s has changed since the running sourcemod-mcp read it, so these checks are of the old one.", file),
			"Stop every process on this config, those that MCP clients started too, and start them again.")
	case runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0:
		return warned("config", fmt.Sprintf("Other users can open %s, which holds secrets.", file), "Run `chmod 600` on it.")
	}
	return passed("config", file)
}

func (d Doctor) checkDatabase(ctx context.Context) Check {
	switch err := d.CheckStore(ctx); {
	case store.IsDamaged(err):
		return failed("database", fmt.Sprintf("It is damaged: %v.", err), store.SetAsideAdvice(d.DataDir))
	case err != nil:
		return warned("database", fmt.Sprintf("It could not be checked: %v.", err), "Run doctor again.")
	}
	return passed("database", filepath.Join(d.DataDir, store.FileName))
}
