package keyvalues

import (
	"regexp"
	"strconv"
)

// phrases checks the sections and pairs of a phrase file, as SourceMod's translator does.
type phrases struct {
	depth      int // 1 in Phrases, and 2 in a phrase
	formatted  bool
	translated bool
}

func (p *phrases) enter(name string) (fault, tolerated string) {
	switch {
	case p.depth == 2:
		return "a phrase cannot hold a section; the phrase before it may lack its }", ""
	case p.depth == 0 && name != "Phrases":
		return "", `every phrase must be in a section named "Phrases"`
	}
	*p = phrases{depth: p.depth + 1}
	return "", ""
}

func (p *phrases) leave() { p.depth = max(0, p.depth-1) }

func (p *phrases) pair(key, value string) (tolerated string) {
	switch {
	case p.depth == 1:
		return `a phrase is a section, with a key such as "en" for each language`
	case p.depth == 0, key == "#format" && p.formatted:
	case key != "#format":
		p.translated = true
	case p.translated:
		return "#format must come before the translations"
	case !isFormat(value):
		return "#format must list each argument once, numbered from 1, as in {1:s},{2:d}"
	default:
		p.formatted = true
	}
	return ""
}

var (
	formatList     = regexp.MustCompile(`^(?:[A-Za-z,]|\{\d+:[^}]{1,14}\})*$`)
	formatArgument = regexp.MustCompile(`\{(\d+):[^}]+\}`)
)

func isFormat(value string) bool {
	arguments, seen := formatArgument.FindAllStringSubmatch(value, -1), map[int]bool{}
	for _, argument := range arguments {
		if n, _ := strconv.Atoi(argument[1]); n >= 1 && n <= len(arguments) {
			seen[n] = true
		}
	}
	return formatList.MatchString(value) && len(seen) == len(arguments)
}
