package probe

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/plugin"
)

// A console runs a line on one carrier.
type console func(ctx context.Context, line string) (plugin.Output, error)

func (r trial) rcon(ctx context.Context, line string) (plugin.Output, error) {
	text, err := r.link.RCON(ctx, line)
	return plugin.Output{Text: text, Via: plugin.ViaRCON}, err
}

func (r trial) overRCON(check func(context.Context, console) Finding) func(context.Context) Finding {
	return func(ctx context.Context) Finding {
		if !r.status.RCON {
			return skipped("RCON is off or does not answer.")
		}
		return check(ctx, r.rcon)
	}
}

func (r trial) overSocket(check func(context.Context, console) Finding) func(context.Context) Finding {
	return func(ctx context.Context) Finding {
		if r.status.Via != plugin.ViaSocket {
			return skipped("Only the socket captures output, and it is not in use.")
		}
		stayed := true
		found := check(ctx, func(ctx context.Context, line string) (plugin.Output, error) {
			output, err := r.link.Console(ctx, line)
			stayed = stayed && output.Via != plugin.ViaRCON
			return output, err
		})
		if !stayed {
			return skipped("The socket fell silent meanwhile, as it does when the game hibernates or changes map.")
		}
		return found
	}
}

// checkConsole has the engine print a line nearly as long as a command can be, and SourceMod print one too.
func checkConsole(ctx context.Context, run console) Finding {
	const accents = "é名"
	word := newWord()
	text := strings.Repeat(word, 30) + accents
	output, err := run(ctx, `echo "`+text+`"`)
	switch {
	case err != nil:
		return unanswered("echo", err)
	case !printsLine(output.Text, text) && printsLine(output.Text, strings.TrimSuffix(text, accents)):
		return failed("", "`echo` lost the letters that are not ASCII.")
	case !printsLine(output.Text, text):
		return failed(output.Text, "`echo` of %d bytes did not come back whole: the reply has %d bytes.", len(text), len(output.Text))
	}
	switch output, err = run(ctx, "sm version"); {
	case err != nil:
		return unanswered("sm version", err)
	case printsLine(output.Text, text):
		return failed("", "The reply to `sm version` holds the output of the command before it.")
	case !strings.Contains(output.Text, "SourceMod Version"):
		return failed(output.Text, "The reply to `sm version` lacks what SourceMod prints.")
	}
	return passed("What the engine and SourceMod print comes back, each in its own reply.")
}

// printsLine passes over a log line that quotes the command.
func printsLine(printed, want string) bool {
	for line := range strings.Lines(printed) {
		if strings.TrimSpace(line) == want {
			return true
		}
	}
	return false
}

// longBytes takes three RCON packets.
const longBytes = 8200

var (
	cvarRow   = regexp.MustCompile(`(?m)^\S+ +: .*: `)
	cvarCount = regexp.MustCompile(`(?m)^ *(\d+) (?:total )?convars/concommands`)
)

// checkLongReply uses cvarlist, which changes nothing and ends with a count of its rows. All of
// TF2's would stall the game, so it takes the first of ever wider lists that is long enough.
func checkLongReply(ctx context.Context, run console) Finding {
	for _, command := range []string{"cvarlist sm", "cvarlist mp_", "cvarlist sv_", "cvarlist s", "cvarlist"} {
		output, err := run(ctx, command)
		if err != nil {
			return unanswered(command, err)
		}
		size, rows, count := len(output.Text), len(cvarRow.FindAllString(output.Text, -1)), cvarCount.FindStringSubmatch(output.Text)
		switch {
		case output.Truncated && size >= longBytes:
			return passed("%d bytes came, and the reply says that the rest was cut.", size)
		case count == nil:
			return failed(output.Text[max(0, size-500):], "`%s` ended after %d bytes and %d rows, without its count.", command, size, rows)
		case count[1] != strconv.Itoa(rows):
			return failed(output.Text, "`%s` counts %.6s rows, and %d came in %d bytes.", command, count[1], rows, size)
		case size >= longBytes:
			return passed("%d bytes came whole, with all %d rows.", size, rows)
		}
	}
	return skipped("This game has too few cvars to make a long reply.")
}
