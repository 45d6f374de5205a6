package packages

import (
	"regexp"
	"strings"
)

var (
	archiveSuffix = regexp.MustCompile(`(?i)\.(?:zip|tar\.gz|tgz|smx)$`)
	// copyNumber is what a browser adds to a second download.
	copyNumber = regexp.MustCompile(` ?\(\d+\)$`)
	// versionStart matches from where the version begins: -1.2, _v3, -7, -git7246, -main, or 1.2 with nothing before it.
	versionStart = regexp.MustCompile(`(?i)(?:^|[-_ .])(?:v\d|\d+[._]\d|\d+$|(?:git|build|rc|r)-?\d+\b|(?:main|master|latest)$)|v?\d+\.\d`)
)

// splitName parts the name of an archive into the package's name and its version.
func splitName(file string) (name, version string) {
	name = copyNumber.ReplaceAllString(archiveSuffix.ReplaceAllString(file, ""), "")
	if at := versionStart.FindStringIndex(name); at != nil {
		name, version = name[:at[0]], name[at[0]:]
	}
	return strings.Trim(name, "-_ ."), strings.Trim(version, "-_ .")
}
