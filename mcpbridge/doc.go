// Package mcpbridge serves the procedures of a [router.Router] that opted in
// with [router.MCP] as Model Context Protocol tools, and those that opted in
// with [router.Prompt] as prompts.
//
// It names no procedure and holds no logic of its own: arguments go to the
// router as they came, so guards, validation and middleware are the same for
// an agent as for any other caller.
//
// # Tools
//
// A tool's name is its procedure's path, with underscores for dots. A query is marked read-only. A
// mutation is marked destructive unless it has [router.NonDestructive].
//
// A struct or map is returned as structured content beside its JSON, and a string as plain text. A
// tool that returns a pointer lists no output schema, because clients refuse a null where an object
// was promised.
//
// Clients are reported to refuse these, so [NewServer] does too:
//   - a name outside [A-Za-z0-9_]{1,40}, or a description past 2,048 characters;
//   - $ref, $defs, $schema, or a top-level oneOf, anyOf or allOf;
//   - a boolean schema, a list of types, an array without items, or an object without properties.
//
// # Questions
//
// [router.Ask] reaches the agent's user through the client's elicitation. An answer counts once,
// for 10 minutes, and only for the caller, tool and arguments that it was asked for.
package mcpbridge
