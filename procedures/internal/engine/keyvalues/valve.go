package keyvalues

import (
	"cmp"
	"regexp"
	"strings"
)

// Valve's parser takes a backslash for an escape only if the plugin asks it to.
var (
	plainToken   = valveToken(`"[^"]*"?`)
	escapedToken = valveToken(`"(?:\\(?s:.)|[^"\\])*"?`)
)

func valveToken(quoted string) *regexp.Regexp {
	return regexp.MustCompile(`//.*|\n|` + quoted + `|[{}]|[^\s"{}]+`)
}

// parseValve follows Valve's parser, to which a line break is only a space.
func parseValve(text string) *Fault {
	if readValve(text, escapedToken) == nil {
		return nil
	}
	return readValve(text, plainToken)
}

func readValve(text string, token *regexp.Regexp) *Fault {
	var (
		line, keyLine = 1, 0
		key           string
		open          []int
		// A mistake shows only at a later brace. The first pair that spans lines is where it was most likely made.
		suspect *Fault
	)
	for _, text := range token.FindAllString(text, -1) {
		switch {
		case text == "\n", strings.HasPrefix(text, "//"), strings.HasPrefix(text, "[$"), strings.HasPrefix(text, "[!$"):
		case text == "{" && key == "":
			return cmp.Or(suspect, &Fault{Line: line, Reason: nameless})
		case text == "{":
			open, key = append(open, line), ""
		case text == "}" && key != "":
			return cmp.Or(suspect, &Fault{Line: keyLine, Reason: valueless})
		case text == "}" && len(open) == 0:
			return cmp.Or(suspect, &Fault{Line: line, Reason: strayBrace})
		case text == "}":
			open = open[:len(open)-1]
		case key == "":
			key, keyLine = text, line
		case len(open) == 0 && strings.Trim(key, `"`) != "#base" && strings.Trim(key, `"`) != "#include":
			return cmp.Or(suspect, &Fault{Line: keyLine, Reason: sectionless})
		case keyLine != line:
			suspect, key = cmp.Or(suspect, &Fault{Line: keyLine, Reason: valueless}), ""
		default:
			key = ""
		}
		if text[0] == '"' && strings.Contains(text, "\n") {
			suspect = cmp.Or(suspect, &Fault{Line: line, Reason: openQuote})
		}
		line += strings.Count(text, "\n")
	}
	switch {
	case len(open) > 0:
		return cmp.Or(suspect, &Fault{Line: open[len(open)-1], Reason: neverClosed})
	case key != "":
		return cmp.Or(suspect, &Fault{Line: keyLine, Reason: valueless})
	}
	return nil
}
