// Package access knows who may come in: accounts and their roles, passwords,
// browser sessions, API keys and one-time links. It stores no secret, only
// hashes, and reads the store on every check, so that what one process revokes
// is refused at once by all the others.
//
// Names must differ by more than case, Unicode form, invisible marks or the number of spaces. Two
// that an earlier version let in both keep working.
//
// A password link's token is in the URL's fragment, which browsers send to no server or proxy. A
// link from an earlier version takes its maker from the audit log; if that has none, the link ends
// when any admin is deleted or demoted.
//
// A key is smcp_ and 130 random bits. The store keeps its SHA-256 and its first nine characters,
// and is asked on every call. An account's keys share one budget of calls and its browsers another,
// so that a key in a loop cannot shut its owner out.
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
