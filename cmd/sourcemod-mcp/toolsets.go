package main

import (
	"net/url"
	"strings"

	"github.com/sourcemod-mcp/sourcemod-mcp/mcpbridge"
	"github.com/sourcemod-mcp/sourcemod-mcp/procedures"
	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// toolsetsFlag is embedded in each command that offers tools.
type toolsetsFlag struct {
	Toolsets toolsetChoice `placeholder:"NAME,..." help:"Offer only the tools of these toolsets: develop, operate, classic."`
}

// A toolsetChoice is a comma-separated list of toolsets. Its zero value keeps every tool.
type toolsetChoice struct {
	names []string
	keep  func(*router.Procedure) bool
}

func (c *toolsetChoice) UnmarshalText(text []byte) (err error) {
	c.names = append(c.names, strings.Split(string(text), ",")...)
	c.keep, err = procedures.InToolsets(c.names)
	return err
}

// narrow drops from opts the tools outside the choice.
func (c toolsetChoice) narrow(opts *mcpbridge.Options) *mcpbridge.Options {
	if offers := opts.Keep; c.keep != nil {
		opts.Keep = func(p *router.Procedure) bool { return offers(p) && c.keep(p) }
	}
	return opts
}

// toolsetsInURL reads /api/mcp?toolsets=develop,operate.
func toolsetsInURL(query url.Values) (func(*router.Procedure) bool, error) {
	var choice toolsetChoice
	for _, list := range query["toolsets"] {
		if err := choice.UnmarshalText([]byte(list)); err != nil {
			return nil, router.Errorf(router.BadRequest, "toolsets: %w", err)
		}
	}
	return choice.keep, nil
}
