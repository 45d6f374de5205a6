package accounts

import (
	"context"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
)

type AccountList struct {
	Accounts []access.Account `json:"accounts"`
}

func (t Tools) List(ctx context.Context, _ struct{}) (AccountList, error) {
	accounts, err := t.Directory.Accounts(ctx)
	return AccountList{Accounts: accounts}, err
}

type accountName struct {
	Name string `json:"name" validate:"required,max=64" jsonschema_description:"The account's name."`
}

type accountRoleInput struct {
	accountName
	Role access.Role `json:"role" validate:"required,oneof=viewer moderator admin"`
}

type PasswordLink struct {
	Account   access.Account `json:"account"`
	URL       string         `json:"url" jsonschema_description:"Sets the account's password, once. It is not shown again."`
	ExpiresAt time.Time      `json:"expiresAt"`
}

func (t Tools) Create(ctx context.Context, in accountRoleInput) (PasswordLink, error) {
	account, err := t.Directory.CreateAccount(ctx, in.Name, in.Role)
	if err != nil {
		return PasswordLink{}, err
	}
	link, err := t.Directory.NewLink(ctx, access.CallerOf(ctx), account)
	return t.passwordLink(account, link), err
}

type newLinkInput struct {
	accountName
	KeepPending bool `json:"keepPending,omitempty" jsonschema_description:"A link of yours that is pending goes on working, and the two end together."`
}

func (t Tools) NewLink(ctx context.Context, in newLinkInput) (PasswordLink, error) {
	account, err := t.Directory.AccountNamed(ctx, in.Name)
	if err != nil {
		return PasswordLink{}, err
	}
	makeLink := t.Directory.NewLink
	if in.KeepPending {
		makeLink = t.Directory.TwinLink
	}
	link, err := makeLink(ctx, access.CallerOf(ctx), account)
	return t.passwordLink(account, link), err
}

// passwordLink puts the token in the fragment, which a browser sends to no server or proxy.
func (t Tools) passwordLink(account access.Account, link access.Link) PasswordLink {
	return PasswordLink{Account: account, URL: t.PanelURL + "/setup#" + link.Token, ExpiresAt: link.Expires}
}

type LinkList struct {
	Links []access.PendingLink `json:"links"`
}

func (t Tools) ListLinks(ctx context.Context, _ struct{}) (LinkList, error) {
	links, err := t.Directory.Links(ctx)
	return LinkList{Links: links}, err
}

func (t Tools) CancelLink(ctx context.Context, in accountName) (Acknowledged, error) {
	account, err := t.Directory.AccountNamed(ctx, in.Name)
	if err != nil {
		return Acknowledged{}, err
	}
	return Acknowledged{OK: true}, t.Directory.CancelLink(ctx, access.CallerOf(ctx), account)
}

func (t Tools) SetRole(ctx context.Context, in accountRoleInput) (access.Account, error) {
	account, err := t.Directory.AccountNamed(ctx, in.Name)
	if err != nil {
		return access.Account{}, err
	}
	return t.Directory.SetRole(ctx, account, in.Role)
}

func (t Tools) Delete(ctx context.Context, in accountName) (Acknowledged, error) {
	account, err := t.Directory.AccountNamed(ctx, in.Name)
	if err != nil {
		return Acknowledged{}, err
	}
	return Acknowledged{OK: true}, t.Directory.DeleteAccount(ctx, account)
}
