package admins

import (
	"context"
	"fmt"

	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/adminfile"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/engine/brief"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures/internal/game"
)

const ListDoc = "List SourceMod's admins and groups from its files, and whether the running game agrees." + brief.Advice

type listInput struct {
	game.Target
	brief.Option
}

type List struct {
	Count    int               `json:"count"`
	Notes    []string          `json:"notes,omitempty" jsonschema_description:"Why the game may not go by these files, or could not be asked."`
	Problems []string          `json:"problems,omitempty" jsonschema_description:"Places that SourceMod does not read as they were meant."`
	Admins   []Admin           `json:"admins"`
	Others   []Admin           `json:"others,omitempty" jsonschema_description:"Admins that the game has and the files do not give: from another plugin, or removed since the last reload."`
	Groups   []Group           `json:"groups"`
	Letters  map[string]string `json:"letters" jsonschema_description:"The right that each flag stands for."`
	brief.Result
}

type Admin struct {
	Identity    string   `json:"identity"`
	Auth        string   `json:"auth"`
	Name        string   `json:"name,omitempty"`
	Flags       string   `json:"flags" jsonschema_description:"Their own, without their groups'."`
	Groups      []string `json:"groups,omitempty"`
	Rights      []string `json:"rights" jsonschema_description:"With their groups'. root is every right."`
	Immunity    int      `json:"immunity" jsonschema_description:"With their groups'."`
	OwnImmunity *int     `json:"ownImmunity,omitempty" jsonschema_description:"Where a group raises it."`
	HasPassword bool     `json:"hasPassword,omitempty"`
	Places      []string `json:"places,omitempty" jsonschema_description:"Their entries, as file:line."`
	InEffect    *bool    `json:"inEffect,omitempty" jsonschema_description:"The running game agrees. Absent if it could not be asked."`
	Problem     string   `json:"problem,omitempty"`
}

type Group struct {
	Name     string   `json:"name"`
	Rights   []string `json:"rights"`
	Immunity int      `json:"immunity"`
}

func describe(roster *adminfile.Roster, a *adminfile.Admin) Admin {
	out := Admin{
		Identity: a.ID, Auth: a.Auth, Name: a.Name, Flags: roster.Letters.Spell(a.Flags), Groups: a.Groups, Rights: a.Rights.Names(),
		Immunity: a.Level, HasPassword: a.Password != "", Places: a.Places(), Problem: a.Ignored,
	}
	if a.Immunity != a.Level && out.Places != nil {
		out.OwnImmunity = &a.Immunity
	}
	return out
}

func (t Tools) List(ctx context.Context, _ listInput) (List, error) {
	s, release, err := t.open(ctx)
	if err != nil {
		return List{}, err
	}
	defer release()
	out := List{Count: len(s.Admins), Problems: s.Problems, Admins: []Admin{}, Groups: []Group{}, Letters: s.Letters.Meanings()}
	for _, admin := range s.Admins {
		out.Admins = append(out.Admins, describe(s.Roster, admin))
	}
	for _, group := range s.Groups {
		out.Groups = append(out.Groups, Group{group.Name, group.Rights.Names(), group.Immunity})
	}
	if err := t.compare(ctx, s.Roster, &out); err != nil {
		out.Notes = append(out.Notes, fmt.Sprintf("this is what the files say, and it was not checked against the game: %v", err))
	}
	return out, ctx.Err()
}

// compare adds what the running game holds.
func (t Tools) compare(ctx context.Context, roster *adminfile.Roster, out *List) error {
	readers, err := t.readers(ctx)
	if err != nil {
		return err
	}
	cache, err := t.cache(ctx, roster)
	if err != nil {
		return err
	}
	if !readers.files {
		out.Notes = append(out.Notes, errNoReader.Error())
	}
	if readers.database != "" {
		out.Notes = append(out.Notes, readers.database+" also gives rights, from a database, which may hold more admins than these")
	}
	for i, admin := range roster.Admins {
		out.Admins[i].Problem = cache.Differs(roster, admin.Identity)
		out.Admins[i].InEffect = new(out.Admins[i].Problem == "")
	}
	for _, other := range cache.Others(roster) {
		out.Others = append(out.Others, describe(roster, other))
	}
	return nil
}
