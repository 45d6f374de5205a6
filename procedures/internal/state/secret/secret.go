// Package secret finds passwords and keys in text that is about to be stored
// or shown, and leaves only their length.
package secret

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// These prefixes let people, secret scanners and [Issued] recognize the secrets that we make.
const (
	KeyPrefix  = "smcp_"
	LinkPrefix = "smcl_"
)

// Issued matches our keys and link tokens, wherever they were pasted.
var Issued = regexp.MustCompile(`(?:` + KeyPrefix + `|` + LinkPrefix + `)[A-Z2-7]{8,}`)

var (
	namePattern = regexp.MustCompile(`(?i)passw|_pass\b|_pwd?\b|secret|token|apikey|_key\b|webhook|setsteamaccount|sm_addadmin`)
	// settingPattern is narrower, because prose also names natives such as Store_GetToken.
	settingPattern = regexp.MustCompile(`\b([a-zA-Z0-9]+_\w*(?i:password)|[a-z0-9]+_[a-z0-9_]*(?:passwd|secret|token|apikey|webhook|setsteamaccount))(["']?[ \t=:]+)([^\r\n]+)`)
)

// IsName reports whether text has in it the name of a cvar, command or field
// that takes a password.
func IsName(text string) bool { return namePattern.MatchString(text) }

// Length is what stands in the place of size bytes that are left out.
func Length(size int) string { return fmt.Sprintf("[%d bytes]", size) }

// A shorter secret would match ordinary words, and its gaps would give it away.
const minKnownBytes = 8

// A Mask hides the secrets it was made with, and any API key or link token of
// ours. The zero value hides only the latter.
type Mask struct{ known []string }

// NewMask returns a mask for the given secrets.
func NewMask(secrets ...string) Mask {
	known := slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool { return len(secret) < minKnownBytes })
	// Longest first, since one may hold another.
	slices.SortFunc(known, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return Mask{known: known}
}

// Text hides the secrets wherever they stand in text.
func (m Mask) Text(text string) string {
	for _, secret := range m.known {
		text = strings.ReplaceAll(text, secret, Length(len(secret)))
	}
	return Issued.ReplaceAllStringFunc(text, func(secret string) string { return Length(len(secret)) })
}

// Prose is [Mask.Text] for a message or a log line: it also hides the rest of
// a line that follows the name of a password cvar.
func (m Mask) Prose(text string) string {
	return m.Text(settingPattern.ReplaceAllStringFunc(text, func(setting string) string {
		parts := settingPattern.FindStringSubmatch(setting)
		return parts[1] + parts[2] + Length(len(parts[3]))
	}))
}
