package secret

import (
	"strings"
	"testing"
)

func TestDiffsOfAdminFilesHidePasswords(t *testing.T) {
	var mask Mask
	check := func(hide func(string) string, lines ...string) {
		for _, line := range lines {
			if got, want := hide(line), strings.ReplaceAll(line, "/hush", "[5 bytes]"); strings.ReplaceAll(got, `"`, "") != strings.ReplaceAll(want, `"`, "") {
				t.Errorf("%q becomes %q, want %q", line, got, want)
			}
		}
	}
	check(mask.SimpleAdminsDiff,
		"+\"Ann B\"\t\"9:@Full Admins\"\t\"/hush\"\t// hers is /hush\r\n", "-Ann abc /hush\n", "+\uFEFF\"Ann\"\"z\"\"/hush", " // \"Ann\" \"z\" \"/hush\"\n",
		" \"STEAM_0:1:16\" \"@Full Admins\" // Ann from the clan\n", " // For each admin, you need three settings:\n", "@@ -1,2 +1,3 @@\n")
	check(mask.AdminsDiff,
		"+\t\"password\"\t\t\"/hush\"\r\n", "- \"Ann\" { Password /hush\n", " \"password\"\n-\t\"/hush\"\n", " // \"password\" \"/hush\"\n", " \"flags\" \"abc\"\n")
}
