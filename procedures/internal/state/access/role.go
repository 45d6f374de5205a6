// Package access knows who may come in: accounts and their roles, passwords,
// browser sessions, API keys and one-time links. It stores no secret, only
// hashes, and reads the store on every check, so that what one process revokes
// is refused at once by all the others.
package access

import "slices"

// A Role is what an account or a key may do. Each includes those before it.
type Role string

// The roles, from least to most.
const (
	Viewer    Role = "viewer"
	Moderator Role = "moderator"
	Admin     Role = "admin"
)

var ranks = []Role{Viewer, Moderator, Admin}

// Includes reports whether r may do all that other may. An unknown role
// includes none and is included in none.
func (r Role) Includes(other Role) bool {
	needed := slices.Index(ranks, other)
	return needed >= 0 && slices.Index(ranks, r) >= needed
}

// cappedAt returns the lesser of the two roles.
func (r Role) cappedAt(limit Role) Role {
	if limit.Includes(r) {
		return r
	}
	return limit
}
