package secret

import (
	"regexp"
	"strings"
	"sync"
)

// signedAddress matches a URL that holds a password, or a token in its query.
var signedAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)://[^/\s@]*:[^/\s@]+@|://\S*[?&][\w-]*(?:token|secret|passw\w*|key|signature)=[^&\s]`)
})

// Finds reports whether text has a secret in it. In code, such as console lines
// and config files, the first word of a line may name one; in prose only a cvar can.
func (m Mask) Finds(text string, isCode bool) bool {
	for line := range strings.Lines(text) {
		if maskValues(line, isCode) != line {
			return true
		}
	}
	return m.Prose(text) != text || signedAddress().MatchString(text)
}
