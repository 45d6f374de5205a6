package procedures

import (
	"context"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// accessApp is embedded in App.
type accessApp struct {
	directory *access.Directory
	audit     *audit.Log
	mask      secret.Mask
}

// wireAccess runs before the servers are built.
func (a *App) wireAccess(ctx context.Context) (err error) {
	var secrets []string
	for _, name := range a.config.serverNames() {
		server, _ := a.config.server(name)
		secrets = append(secrets, server.RCON.Password, server.Socket.PluginToken, server.Socket.ServerToken)
	}
	a.mask = secret.NewMask(secrets...)
	if a.directory, err = access.NewDirectory(ctx, a.store); err != nil {
		return err
	}
	a.audit = audit.New(a.store, a.directory, audit.Options{
		Servers:       a.config.serverNames(),
		Mask:          a.mask,
		RetentionDays: a.config.RetentionDays,
		Logger:        a.log,
	})
	a.jobs.add(a.audit.Tend)
	return nil
}

// None of these has MCP meta: a key must not be able to make a key or read the audit log.
func (a *App) accessRoutes() router.Routes {
	return router.Routes{
		"auth": router.Routes{
			"status":          router.Query(a.authStatus, public),
			"sign_in":         router.Mutation(a.signIn, public),
			"sign_out":        router.Mutation(a.signOut, public),
			"check_link":      router.Mutation(a.checkLink, public),
			"set_password":    router.Mutation(a.setPassword, public),
			"change_password": router.Mutation(a.changePassword, viewer),
		},
		"sessions": router.Routes{
			"list":   router.Query(a.listSessions, viewer),
			"revoke": router.Mutation(a.revokeSession, viewer),
		},
		"keys": router.Routes{
			"list":   router.Query(a.listKeys, viewer),
			"create": router.Mutation(a.createKey, viewer),
			"delete": router.Mutation(a.deleteKey, viewer),
		},
		"accounts": router.Routes{
			"list":     router.Query(a.listAccounts, admin),
			"create":   router.Mutation(a.createAccount, admin),
			"new_link": router.Mutation(a.newAccountLink, admin),
			"set_role": router.Mutation(a.setAccountRole, admin),
			"delete":   router.Mutation(a.deleteAccount, admin),
		},
		"activity": router.Routes{
			"list":  router.Query(a.listActivity, viewer),
			"watch": router.Subscription(a.watchActivity, viewer),
		},
		"procedures": router.Routes{
			"list": router.Query(a.listProcedures, viewer),
		},
	}
}

func (a *App) middleware() []router.Middleware {
	return []router.Middleware{a.audit.Middleware, accountBudget(a.config.Limits.CallsPerMinute), a.audit.WriteAhead}
}
