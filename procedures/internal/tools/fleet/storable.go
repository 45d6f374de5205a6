package fleet

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/access"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/state/secret"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

const maxStoredBytes = 64 << 10

// maskFor knows the config's secrets only for an admin. For anyone else, a
// refusal or a gap in a text would confirm a guess at one.
func (t Tools) maskFor(ctx context.Context) secret.Mask {
	if access.CallerIs(ctx, access.Admin) {
		return t.Mask
	}
	return secret.Mask{}
}

// checkStorable refuses to schedule what the store must not keep: a secret, a scratch script's source, or a userid.
func (t Tools) checkStorable(ctx context.Context, e errand) error {
	if size := len(e.input()); size > maxStoredBytes {
		return router.Errorf(router.PayloadTooLarge, "arguments: a schedule holds at most %d bytes, and these are %d", maxStoredBytes, size)
	}
	if in, isFanOut := e.decoded.(onServersInput); isFanOut {
		inner, err := t.newErrand(ctx, in.Tool, in.Arguments)
		if err == nil {
			err = t.checkStorable(ctx, inner)
		}
		if err != nil {
			return under("arguments.", err)
		}
		return nil
	}
	if e.hasUserID() {
		return router.Errorf(router.BadRequest, "arguments.userid: by the time of a run it may be another player's; give steamid")
	}
	tags := auditTags(e.tool.InputType())
	for _, name := range slices.Sorted(maps.Keys(e.arguments)) {
		switch {
		case tags[name] == "source":
			return router.Errorf(router.BadRequest,
				"arguments.%s: a schedule is stored, and a script's source never is; put the code in a plugin's command, and schedule that", name)
		case isSecret(t.maskFor(ctx), e.arguments, name, tags[name] != ""):
			return router.Errorf(router.BadRequest,
				"arguments.%s: a schedule is stored, and a password or key never is; put that line in a .cfg file, and schedule cfg_exec", name)
		}
	}
	return nil
}

// auditTags gives the tag of each field. One that has any holds console lines, code or a file.
func auditTags(input reflect.Type) map[string]string {
	tags := map[string]string{}
	for _, field := range reflect.VisibleFields(input) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		tags[name] = field.Tag.Get("audit")
	}
	return tags
}

// isSecret looks at one member of an object, whose others may say what it is for.
func isSecret(mask secret.Mask, object map[string]any, name string, isCode bool) bool {
	value := object[name]
	if value == nil || value == "" {
		return false
	}
	if secret.IsName(name) || name == "value" && secret.IsName(fmt.Sprint(object["name"], " ", object["cvar"])) {
		return true
	}
	return holdsSecret(mask, value, isCode || name == "command")
}

func holdsSecret(mask secret.Mask, value any, isCode bool) bool {
	switch value := value.(type) {
	case string:
		// An object or a list may come as a string that holds one.
		var inner router.Object
		if inner.UnmarshalJSON([]byte(`{"":`+value+`}`)) == nil && strings.ContainsAny(value, "{[") && holdsSecret(mask, inner[""], isCode) {
			return true
		}
		return mask.Finds(value, isCode)
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return holdsSecret(mask, item, isCode) })
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Keys(value)), func(name string) bool { return isSecret(mask, value, name, isCode) })
	}
	return false
}
