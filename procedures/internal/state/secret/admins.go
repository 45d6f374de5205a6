package secret

import (
	"regexp"
	"strings"
)

// bareWord matches a word of admins_simple.ini that has no quotes and starts no comment.
const bareWord = `(?:[^\s";/]|/[^/\s])\S*`

var (
	// thirdWord finds the password on a diff's line of admins_simple.ini, also on one that is commented out.
	thirdWord = regexp.MustCompile(`^[-+ ]\x{FEFF}?[\s/;]*(?:"[^"\n]*"\s*|` + bareWord + `\s+){2}("[^"\n]*"?|` + bareWord + `)`)
	// prose matches a comment that is not an entry.
	prose = regexp.MustCompile(`^[-+ ]\x{FEFF}?\s*(?:;|//)[\s/;]*[^\s/;"!]\S*\s+[^\s"]`)
	// passwordPair finds the password in admins.cfg, where it may be on the line after its key.
	passwordPair = regexp.MustCompile(`(?i)(\bpassword(?:"|\b)[ \t]*(?:\r?\n[-+ ][ \t]*)?)("(?:\\"|[^"\n])*"?|[^\s"][^\r\n]*)`)
)

// SimpleAdminsDiff is [Mask.Text] for a unified diff of admins_simple.ini: it
// also hides each password, wherever on its line it stands.
func (m Mask) SimpleAdminsDiff(diff string) string {
	var masked strings.Builder
	for line := range strings.Lines(diff) {
		if at := thirdWord.FindStringSubmatchIndex(line); at != nil && !prose.MatchString(line) {
			if password := strings.Trim(line[at[2]:at[3]], "\"\r"); password != "" {
				line = line[:at[2]] + strings.ReplaceAll(line[at[2]:], password, Length(len(password)))
			}
		}
		masked.WriteString(line)
	}
	return m.Text(masked.String())
}

// AdminsDiff is [Mask.SimpleAdminsDiff] for admins.cfg.
func (m Mask) AdminsDiff(diff string) string {
	return m.Text(passwordPair.ReplaceAllStringFunc(diff, func(pair string) string {
		key := passwordPair.FindStringSubmatch(pair)[1]
		return key + Length(len(strings.Trim(pair[len(key):], `"`)))
	}))
}
