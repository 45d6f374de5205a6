package archive

import (
	"path"
	"regexp"
	"strings"
	"unicode/utf8"
)

const maxNameBytes = 512

var (
	leaves = regexp.MustCompile(`^/|^[A-Za-z]:|(?:^|/)\.\.(?:/|$)`)
	// Windows takes these for another file, a hidden stream or a device.
	unportable = regexp.MustCompile(`(?i)[[:cntrl:]:]|[. ](?:/|$)|(?:^|/)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.[^/]*)?(?:/|$)`)
)

// cleanName also reads the backslashes that some Windows programs write.
func cleanName(raw string) (string, error) {
	slashed := strings.ReplaceAll(raw, `\`, "/")
	name := path.Clean(slashed)
	switch {
	case len(raw) > maxNameBytes:
		return "", refuse("the name that starts with %.40q is longer than %d bytes", raw, maxNameBytes)
	case leaves.MatchString(slashed):
		return "", refuse("the path %q leaves the game's folder", raw)
	case !utf8.ValidString(name):
		return "", refuse("the name %q is not UTF-8", raw)
	case !isClutter(name) && unportable.MatchString(name):
		return "", refuse("the name %q is not safe on every system", raw)
	}
	return name, nil
}

// isClutter reports whether a name is hidden, as .git is, or was added by the program that packed it.
func isClutter(name string) bool {
	return strings.Contains("/"+name, "/.") || strings.Contains("/"+name, "/__MACOSX/") || strings.EqualFold(path.Base(name), "Thumbs.db")
}

// names holds each file and folder seen so far, by its name in lower case. A folder's name ends in a slash.
type names map[string]string

// add refuses a file that some disk would take for another entry.
func (n *names) add(file string) error {
	if *n == nil {
		*n = names{}
	}
	for name, suffix := file, ""; name != "."; name, suffix = path.Dir(name), "/" {
		earlier, seen := (*n)[strings.ToLower(name)]
		switch {
		case !seen:
			(*n)[strings.ToLower(name)] = name + suffix
		case strings.TrimSuffix(earlier, "/") != name:
			return refuse("%q and %q differ only in case", earlier, name+suffix)
		case earlier != name+suffix:
			return refuse("%q is both a file and a folder", name)
		case suffix == "":
			return refuse("%q is in it twice", name)
		}
	}
	return nil
}
