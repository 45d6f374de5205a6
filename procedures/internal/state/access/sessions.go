package access

import (
	"context"
	"crypto/rand"
	"database/sql"
	"time"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const (
	sessionLifetime       = 30 * 24 * time.Hour
	maxSessionsPerAccount = 50
)

// A Session describes one signed-in browser. It never holds the token.
type Session struct {
	ID         string    `json:"id"`
	Account    string    `json:"account"`
	Address    string    `json:"address"`
	Current    bool      `json:"current"`
	CreatedAt  time.Time `json:"createdAt"`
	ExpiresAt  time.Time `json:"expiresAt"`
	LastUsedAt time.Time `json:"lastUsedAt"`

	accountID string
	role      Role
}

// selectSessions takes the time now, and finds only sessions that are live.
const selectSessions = `
	SELECT s.id, s.address, s.created_at, s.expires_at, s.used_at, a.id, a.name, a.role
	FROM sessions s JOIN accounts a ON a.id = s.account_id WHERE s.expires_at > ? `

func scanSession(row scanner) (Session, error) {
	var s Session
	err := row.Scan(&s.ID, &s.Address, instant{&s.CreatedAt}, instant{&s.ExpiresAt}, instant{&s.LastUsedAt}, &s.accountID, &s.Account, &s.role)
	return s, err
}

func (s Session) caller() router.Caller {
	return router.Caller{ID: s.accountID, Name: s.Account, Role: string(s.role), Device: sessionDevice + s.ID}
}

// A SignIn is a session that has just begun.
type SignIn struct {
	Account Account
	Caller  router.Caller
	Session router.Session
}

// startSession also ends the account's least used sessions, if it has too many.
func startSession(ctx context.Context, tx *sql.Tx, account Account, address string) (SignIn, error) {
	now := time.Now()
	cookie := router.Session{Token: rand.Text(), Expires: now.Add(sessionLifetime)}
	_, err := tx.ExecContext(ctx, `
		DELETE FROM sessions WHERE expires_at <= ? OR id IN (
			SELECT id FROM sessions WHERE account_id = ? ORDER BY used_at DESC, id DESC LIMIT -1 OFFSET ?)`,
		now.UnixMilli(), account.ID, maxSessionsPerAccount-1)
	if err != nil {
		return SignIn{}, err
	}
	session := Session{Account: account.Name, accountID: account.ID, role: account.Role}
	err = tx.QueryRowContext(ctx, `
		INSERT INTO sessions (account_id, hash, address, created_at, used_at, expires_at) VALUES (?1, ?2, ?3, ?4, ?4, ?5)
		RETURNING id`, account.ID, digest(cookie.Token), address, now.UnixMilli(), cookie.Expires.UnixMilli()).Scan(&session.ID)
	return SignIn{Account: account, Caller: session.caller(), Session: cookie}, err
}

// Sessions lists the caller's sessions, or everyone's for an admin, newest first.
func (d *Directory) Sessions(ctx context.Context, by router.Caller) ([]Session, error) {
	sessions, err := queryAll(ctx, d.db.Read, scanSession, selectSessions+`AND (? OR a.id = ?) ORDER BY s.id DESC`,
		time.Now().UnixMilli(), isAdmin(by), by.ID)
	for i := range sessions {
		sessions[i].Current = sessions[i].ID == SessionID(by)
	}
	return sessions, err
}

// ErrNoSession is also the answer for a session that is someone else's.
var ErrNoSession = router.Errorf(router.NotFound, "there is no such session")

// RevokeSession ends one of the caller's sessions, or anyone's for an admin.
func (d *Directory) RevokeSession(ctx context.Context, by router.Caller, id string) error {
	return d.exec(ctx, ErrNoSession, `DELETE FROM sessions WHERE id = ? AND (? OR account_id = ?)`, id, isAdmin(by), by.ID)
}
