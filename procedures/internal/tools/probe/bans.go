package probe

import (
	"context"
	"regexp"
	"strconv"
)

var (
	banHeading = regexp.MustCompile(`(?m)^ID filter list: (?:empty|(\d{1,9}) entr)`)
	banRow     = regexp.MustCompile(`(?m)^ *\d+ +(?:\[U:1:\d+\]|STEAM_\d:[01]:\d+) +: +(?:permanent|[\d.]+ min)`)
)

// checkBanList only reads, since other plugins would act on a ban made for the test.
func (r trial) checkBanList(ctx context.Context) Finding {
	output, err := r.link.Console(ctx, "listid")
	if err != nil {
		return unanswered("listid", err)
	}
	heading, rows := banHeading.FindStringSubmatch(output.Text), len(banRow.FindAllString(output.Text, -1))
	switch {
	case heading == nil:
		return failed(output.Text, "It has no heading that can be read.")
	case heading[1] == "":
		return skipped("The heading is right, but nobody is banned, so no row could be read.")
	case output.Truncated && rows > 0:
		return passed("%d rows can be read, and the reply says that the rest was cut.", rows)
	case heading[1] != strconv.Itoa(rows):
		return failed(output.Text, "It counts %s bans, and %d rows can be read.", heading[1], rows)
	}
	return passed("All %d rows can be read.", rows)
}
