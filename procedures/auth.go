package procedures

import (
	"context"
	"errors"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// acknowledged is the result of a mutation that has nothing more to tell.
type acknowledged struct {
	OK bool `json:"ok"`
}

// callerOf is for handlers, which the router never runs without a caller.
func callerOf(ctx context.Context) router.Caller {
	caller, _ := router.CallerFrom(ctx)
	return caller
}

type authStatus struct {
	Account     *access.Account `json:"account,omitzero" jsonschema_description:"Absent when no one is signed in."`
	Device      string          `json:"device"`
	SetupNeeded bool            `json:"setupNeeded" jsonschema_description:"The owner has no password yet."`
}

func (a *App) authStatus(ctx context.Context, _ struct{}) (authStatus, error) {
	caller := callerOf(ctx)
	setupNeeded, err := a.directory.SetupNeeded(ctx)
	if err != nil || caller.ID == "" {
		return authStatus{SetupNeeded: setupNeeded}, err
	}
	account, err := a.directory.Account(ctx, caller.ID)
	return authStatus{Account: &account, Device: caller.Device, SetupNeeded: setupNeeded}, err
}

type signInInput struct {
	// People type their password here by mistake.
	Name     string `json:"name" validate:"required,max=256" audit:"length"`
	Password string `json:"password" validate:"required,max=256" audit:"length"`
}

func (a *App) signIn(ctx context.Context, in signInInput) (authStatus, error) {
	if account, err := a.directory.AccountNamed(ctx, in.Name); err == nil {
		audit.NoteHarmless(ctx, "name", account.Name)
	}
	return a.enter(ctx, func(address string) (access.SignIn, error) {
		return a.directory.SignIn(ctx, address, in.Name, in.Password)
	})
}

// enter starts a session with begin, and hands it to the door.
func (a *App) enter(ctx context.Context, begin func(address string) (access.SignIn, error)) (authStatus, error) {
	if !router.KeepsSessions(ctx) {
		return authStatus{}, router.Errorf(router.PreconditionFailed, "only a browser can sign in")
	}
	signIn, err := begin(callerOf(ctx).Address)
	if err != nil {
		return authStatus{}, err
	}
	router.SetSession(ctx, signIn.Session)
	audit.NoteSignIn(ctx, signIn.Caller)
	return a.authStatus(router.WithCaller(ctx, signIn.Caller), struct{}{})
}

func (a *App) signOut(ctx context.Context, _ struct{}) (acknowledged, error) {
	caller := callerOf(ctx)
	err := a.directory.RevokeSession(ctx, caller, access.SessionID(caller))
	if err != nil && !errors.Is(err, access.ErrNoSession) {
		return acknowledged{}, err
	}
	router.SetSession(ctx, router.Session{})
	return acknowledged{OK: true}, nil
}

type linkInput struct {
	Token string `json:"token" validate:"required,max=256" audit:"length" jsonschema_description:"What follows # in the link."`
}

type linkHolder struct {
	Name string `json:"name"`
}

// checkLink changes nothing, but a query's input travels in the URL, which proxies log.
func (a *App) checkLink(ctx context.Context, in linkInput) (linkHolder, error) {
	account, err := a.directory.LinkAccount(ctx, in.Token)
	return linkHolder{Name: account.Name}, err
}

type newPassword struct {
	Password string `json:"password" validate:"required,min=10,max=256" audit:"length"`
}

type setPasswordInput struct {
	linkInput
	newPassword
}

func (a *App) setPassword(ctx context.Context, in setPasswordInput) (authStatus, error) {
	return a.enter(ctx, func(address string) (access.SignIn, error) {
		return a.directory.UseLink(ctx, address, in.Token, in.Password)
	})
}

type changePasswordInput struct {
	Current string `json:"current" validate:"required,max=256" audit:"length"`
	newPassword
}

func (a *App) changePassword(ctx context.Context, in changePasswordInput) (acknowledged, error) {
	return acknowledged{OK: true}, a.directory.ChangePassword(ctx, callerOf(ctx), in.Current, in.Password)
}
