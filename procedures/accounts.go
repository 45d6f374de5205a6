package procedures

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/access"
)

type accountList struct {
	Accounts []access.Account `json:"accounts"`
}

func (a *App) listAccounts(ctx context.Context, _ struct{}) (accountList, error) {
	accounts, err := a.directory.Accounts(ctx)
	return accountList{Accounts: accounts}, err
}

type accountName struct {
	Name string `json:"name" validate:"required,max=64" jsonschema_description:"The account's name."`
}

type accountRoleInput struct {
	accountName
	Role access.Role `json:"role" validate:"required,oneof=viewer moderator admin"`
}

type passwordLink struct {
	Account   access.Account `json:"account"`
	URL       string         `json:"url" jsonschema_description:"Sets the account's password, once. It is not shown again."`
	ExpiresAt time.Time      `json:"expiresAt"`
}

func (a *App) createAccount(ctx context.Context, in accountRoleInput) (passwordLink, error) {
	account, err := a.directory.CreateAccount(ctx, in.Name, in.Role)
	if err != nil {
		return passwordLink{}, err
	}
	return a.linkFor(ctx, account)
}

func (a *App) newAccountLink(ctx context.Context, in accountName) (passwordLink, error) {
	account, err := a.directory.AccountNamed(ctx, in.Name)
	if err != nil {
		return passwordLink{}, err
	}
	return a.linkFor(ctx, account)
}

// linkFor puts the token in the fragment, which a browser sends to no server or proxy.
func (a *App) linkFor(ctx context.Context, account access.Account) (passwordLink, error) {
	link, err := a.directory.NewLink(ctx, callerOf(ctx), account)
	return passwordLink{Account: account, URL: a.config.PanelURL() + "/setup#" + link.Token, ExpiresAt: link.Expires}, err
}

func (a *App) setAccountRole(ctx context.Context, in accountRoleInput) (access.Account, error) {
	account, err := a.directory.AccountNamed(ctx, in.Name)
	if err != nil {
		return access.Account{}, err
	}
	return a.directory.SetRole(ctx, account, in.Role)
}

func (a *App) deleteAccount(ctx context.Context, in accountName) (acknowledged, error) {
	account, err := a.directory.AccountNamed(ctx, in.Name)
	if err != nil {
		return acknowledged{}, err
	}
	return acknowledged{OK: true}, a.directory.DeleteAccount(ctx, account)
}
