package events

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/steamid"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A Person is someone whom an event names. SteamID is 0 for a bot, and where the event has none.
type Person struct {
	Name    string
	SteamID steamid.ID
}

// facts are what a search can find in a payload.
type facts struct {
	people []Person
	texts  []string // every other string
}

// factsOf takes a field steamid or X_steamid, with name or X_name, for a person.
// The older plugin's player events have a name alone.
func factsOf(action string, payload router.Object) (f facts) {
	for field, value := range payload {
		if prefix, isID := strings.CutSuffix(field, "steamid"); isID {
			name, _ := payload[prefix+"name"].(string)
			text, _ := value.(string)
			id, _ := steamid.Parse(text)
			f.people = append(f.people, Person{name, id})
			continue
		}
		if prefix, isName := strings.CutSuffix(field, "name"); isName {
			if _, paired := payload[prefix+"steamid"]; paired {
				continue
			}
			if name, ok := value.(string); ok && slices.Contains(playerActions, action) {
				f.people = append(f.people, Person{Name: name})
				continue
			}
		}
		f.addTexts(value)
	}
	return f
}

func (f *facts) addTexts(value any) {
	switch value := value.(type) {
	case string:
		f.texts = append(f.texts, value)
	case map[string]any:
		for _, item := range value {
			f.addTexts(item)
		}
	case []any:
		for _, item := range value {
			f.addTexts(item)
		}
	}
}

// without returns the facts that others lack.
func (f facts) without(others facts) facts {
	return facts{
		people: slices.DeleteFunc(f.people, func(p Person) bool { return slices.Contains(others.people, p) }),
		texts:  slices.DeleteFunc(f.texts, func(text string) bool { return slices.Contains(others.texts, text) }),
	}
}

// People returns those whom an event names, unless a plugin made it up.
func (e Event) People() []Person {
	payload := decode(e.Payload)
	if _, fromPlugin := payload["plugin"]; fromPlugin {
		return nil
	}
	return factsOf(e.Action, payload).people
}

// fold gives one spelling to all cases of a text, and to the ornate letters that players like.
func fold(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(text)
	}
	// Folding alone keeps the Turkish İ and ı apart from i.
	lower := strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, norm.NFKC.String(text))
	return cases.Fold().String(lower)
}
