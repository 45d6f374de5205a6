// Package router holds an application's operations as a tree of typed
// procedures, and runs every call to them along one path: middleware, guards,
// decoding, validation, the handler, encoding.
//
// It knows no protocol. A door, such as an MCP server or an HTTP handler, puts
// a [Caller] in the context and hands raw JSON to [Router.Call] or
// [Router.Subscribe].
//
// # Procedures
//
// [Query] reads, [Mutation] writes and [Subscription] streams. Each takes one struct. [Routes]
// nest, and a procedure's path is its names joined by dots. A panic in a call is an internal error.
//
// A mutation with no [Guard] is open to every caller whom a door has identified, and [Public] lets
// in visitors too. A query or subscription with no guard is open to visitors.
//
// To let a client resume a subscription, give each update an ID and the input a lastEventId field.
// Begin with a bookmark, so that the client has an id from the start.
//
// [New] fails on an input that is not a struct, a type with no JSON form, an unknown validate rule,
// a default that its own field would refuse, two embedded fields with one name, and [MCP] on a
// subscription.
//
// # Inputs
//
// Rules are the validate tags of github.com/go-playground/validator, and are written into the
// input's schema:
//
//	required                          required; it also refuses "", 0 and false
//	min, max, len, gt, gte, lt, lte   bounds on a number, a length in characters, or a count
//	oneof, unique                     enum, uniqueItems
//	dive                              the rules after it apply to each item
//	dive,keys,…,endkeys               propertyNames
//	email, uri, url, uuid, ipv4, ipv6 format
//
// Any other rule is enforced but is not in the schema, so state it in the description. Nested
// structs are checked without dive. A tag such as default:"20" is filled in by the router; write a
// string without quotes, and anything else as JSON.
//
// A field is required if it has that rule. It is optional if it is a pointer or a [Nullable], has a
// default, or has omitempty or omitzero in either tag. Any other field is required only if its zero
// value would break its rules.
//
// Names match by exact case, and an unknown one is refused with the nearest known name. An error
// names the field and the rule, and never quotes the value. A type with its own UnmarshalText words
// its refusal by returning [Errorf].
//
// Clients rewrite what their model wrote, so these forms are taken too:
//   - null or "" in an optional field that cannot hold it, and 0, [] or {} where its rules forbid
//     that, count as left out.
//   - A string that holds JSON, such as "5" or "[1, 2]", serves for a field that is not a string.
//   - A number or boolean serves for a string. A number from 2^53 on is refused, since JavaScript
//     may have rounded it.
//   - 5.0 serves for an integer.
//   - toolCallId, sessionId, chatInput, _meta and "action": "sendMessage", which clients such as
//     n8n add, are ignored at the top level, unless the input has such a field.
//
// A struct may contain itself, up to 64 levels of JSON deep. Clients refuse $ref, so the schema
// writes it out once and says where it recurs. Every level is checked.
//
// # Outputs
//
// A nil slice is [], a nil map is {}, and a nil pointer is null. A pointer without omitempty is
// nullable in the schema. A oneof rule gives the schema its choices, but outputs are not checked
// against it.
package router
