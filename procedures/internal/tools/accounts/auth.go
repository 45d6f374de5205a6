package accounts

import (
	"context"
	"errors"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/audit"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Acknowledged is the result of a mutation that has nothing more to tell.
type Acknowledged struct {
	OK bool `json:"ok"`
}

type AuthStatus struct {
	Account     *access.Account `json:"account,omitzero" jsonschema_description:"Absent when no one is signed in."`
	Device      string          `json:"device"`
	SetupNeeded bool            `json:"setupNeeded" jsonschema_description:"The owner has no password yet."`
}

func (t Tools) Status(ctx context.Context, _ struct{}) (AuthStatus, error) {
	caller := access.CallerOf(ctx)
	setupNeeded, err := t.Directory.SetupNeeded(ctx)
	if err != nil || caller.ID == "" {
		return AuthStatus{SetupNeeded: setupNeeded}, err
	}
	account, err := t.Directory.Account(ctx, caller.ID)
	return AuthStatus{Account: &account, Device: caller.Device, SetupNeeded: setupNeeded}, err
}

type signInInput struct {
	// People type their password here by mistake.
	Name     string `json:"name" validate:"required,max=256" audit:"length"`
	Password string `json:"password" validate:"required,max=256" audit:"length"`
}

func (t Tools) SignIn(ctx context.Context, in signInInput) (AuthStatus, error) {
	if account, err := t.Directory.AccountNamed(ctx, in.Name); err == nil {
		audit.NoteHarmless(ctx, "name", account.Name)
	}
	return t.enter(ctx, func(address string) (access.SignIn, error) {
		return t.Directory.SignIn(ctx, address, in.Name, in.Password)
	})
}

// enter starts a session with begin, and hands it to the door.
func (t Tools) enter(ctx context.Context, begin func(address string) (access.SignIn, error)) (AuthStatus, error) {
	if !router.KeepsSessions(ctx) {
		return AuthStatus{}, router.Errorf(router.PreconditionFailed, "only a browser can sign in")
	}
	signIn, err := begin(access.CallerOf(ctx).Address)
	if err != nil {
		return AuthStatus{}, err
	}
	// The new cookie replaces the browser's old one, whose session would live on unseen.
	if err := t.endOwnSession(ctx); err != nil {
		return AuthStatus{}, err
	}
	router.SetSession(ctx, signIn.Session)
	audit.NoteSignIn(ctx, signIn.Caller)
	return t.Status(router.WithCaller(ctx, signIn.Caller), struct{}{})
}

func (t Tools) endOwnSession(ctx context.Context) error {
	caller := access.CallerOf(ctx)
	if err := t.Directory.RevokeSession(ctx, caller, access.SessionID(caller)); !errors.Is(err, access.ErrNoSession) {
		return err
	}
	return nil
}

func (t Tools) SignOut(ctx context.Context, _ struct{}) (Acknowledged, error) {
	if err := t.endOwnSession(ctx); err != nil {
		return Acknowledged{}, err
	}
	router.SetSession(ctx, router.Session{})
	return Acknowledged{OK: true}, nil
}

type linkInput struct {
	Token string `json:"token" validate:"required,max=256" audit:"length" jsonschema_description:"What follows # in the link."`
}

type LinkHolder struct {
	Name string `json:"name"`
}

// CheckLink changes nothing, but a query's input travels in the URL, which proxies log.
func (t Tools) CheckLink(ctx context.Context, in linkInput) (LinkHolder, error) {
	account, err := t.Directory.LinkAccount(ctx, in.Token)
	return LinkHolder{Name: account.Name}, err
}

type newPassword struct {
	Password string `json:"password" validate:"required,min=10,max=256" audit:"length"`
}

type setPasswordInput struct {
	linkInput
	newPassword
}

func (t Tools) SetPassword(ctx context.Context, in setPasswordInput) (AuthStatus, error) {
	return t.enter(ctx, func(address string) (access.SignIn, error) {
		return t.Directory.UseLink(ctx, address, in.Token, in.Password)
	})
}

type changePasswordInput struct {
	Current string `json:"current" validate:"required,max=256" audit:"length"`
	newPassword
}

func (t Tools) ChangePassword(ctx context.Context, in changePasswordInput) (Acknowledged, error) {
	return Acknowledged{OK: true}, t.Directory.ChangePassword(ctx, access.CallerOf(ctx), in.Current, in.Password)
}
