// Package steamid reads the id of a Steam account in each form that people and games write it.
package steamid

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An ID is the number of a Steam account. No account is 0.
type ID uint32

// first64 is the 64-bit form of account zero.
const first64 = 76561197960265728

const forms = `(?:(?:\[|%5B)?U(?::|%3A)1(?::|%3A)(\d{1,10})(?:\]|%5D)?|STEAM_[0-5]:([01]):(\d{1,10})|(7656\d{13}))`

var (
	alone   = regexp.MustCompile(`(?i)^` + forms + `$`)
	profile = regexp.MustCompile(`(?i)^(?:https?://)?(?:www\.)?steamcommunity\.com/profiles/` + forms + `(?:[/?#].*)?$`)
	inText  = regexp.MustCompile(`(?i)\b` + forms + `\b`)
	begun   = regexp.MustCompile(`(?i)\bSTEAM_\d:|\bU:\d:|\b7656\d{8}`)
)

// Parse reads [U:1:N], STEAM_X:Y:Z, the 17-digit form, or the address of a profile that holds one.
func Parse(text string) (id ID, ok bool) {
	text = strings.TrimSpace(text)
	// Nearly every event has this form, and indexing them reads millions.
	if digits, isUsual := strings.CutPrefix(text, "[U:1:"); isUsual {
		if account, err := strconv.ParseUint(strings.TrimSuffix(digits, "]"), 10, 32); err == nil {
			return ID(account), account != 0
		}
	}
	match := alone.FindStringSubmatch(text)
	if match == nil {
		if match = profile.FindStringSubmatch(text); match == nil {
			return 0, false
		}
	}
	number := func(group int) int64 {
		n, _ := strconv.ParseInt(match[group], 10, 64) // the pattern allows only digits that fit
		return n
	}
	account := number(1) + number(3)*2 + number(2)
	if match[4] != "" {
		account = number(4) - first64
	}
	if account <= 0 || account >= 1<<32 {
		return 0, false
	}
	return ID(account), true
}

// Find returns the accounts in a text, such as a line that was copied from a log.
func Find(text string) (ids []ID) {
	for _, form := range inText.FindAllString(text, -1) {
		if id, ok := Parse(form); ok && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// IsBegunIn reports whether text has the start of an id, be the rest right or not.
func IsBegunIn(text string) bool { return begun.MatchString(text) }

// IsCustomURL reports whether text is the address of a profile by a name that
// its owner chose. Only Steam knows whose that is.
func IsCustomURL(text string) bool {
	return strings.Contains(strings.ToLower(text), "steamcommunity.com/id/")
}

// MayBeIn reports false if no form of the id is in text. It is much quicker than looking for one.
func (id ID) MayBeIn(text []byte) bool {
	var digits [20]byte
	return slices.ContainsFunc([]int64{int64(id), int64(id / 2), first64 + int64(id)}, func(number int64) bool {
		return bytes.Contains(text, strconv.AppendInt(digits[:0], number, 10))
	})
}

// String is the form that TF2 uses, [U:1:N].
func (id ID) String() string { return fmt.Sprintf("[U:1:%d]", uint32(id)) }

// Steam2 is the form STEAM_0:Y:Z, which SourceMod's files and SourceBans use.
func (id ID) Steam2() string { return fmt.Sprintf("STEAM_0:%d:%d", uint32(id%2), uint32(id/2)) }
