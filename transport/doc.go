// Package transport holds the doors to a [router.Router]: MCP on stdio
// ([ServeStdio]), MCP and tRPC over HTTP ([NewHandler]), and forwarding between
// processes that share one folder ([Group]).
//
// A door finds out who is calling and carries bytes. What a call may do, and
// whether its input is valid, is for the router to say.
//
// # MCP over HTTP
//
// /api/mcp keeps nothing between calls, and ignores cookies. It answers with JSON, or with
// server-sent events if there is progress or a question to send and the client accepts them. A tool
// that fails gives a result with isError; an unknown tool is a protocol error.
//
// In protocol 2026-07-28 a question comes in the result, and the client repeats the call with the
// answer. In older versions it comes on the call's stream, and the client POSTs the answer. The
// Mcp-Session-Id only says what the client can ask its user, so it never expires. It is no
// credential: no key can answer or cancel another's call.
//
// # tRPC
//
//	query         GET  /api/trpc/PATH?input=JSON
//	mutation      POST /api/trpc/PATH, as application/json
//	batch         /api/trpc/PATH1,PATH2?batch=1, with the input {"0": …, "1": …}
//	subscription  GET  /api/trpc/PATH?input=JSON, answered with server-sent events
//
// A success is {"result":{"data":…}}, and a failure is
// {"error":{"message","code","data":{"code","httpStatus","path"}}}. A batch with mixed outcomes has
// the status 207. Its queries run at once, and are canceled if the client hangs up. Its mutations
// run in order, and to their end if the caller is signed in.
//
// A stream has these events:
//   - connected: the subscription was accepted.
//   - An unnamed one is an update. To resume after it, send its id as Last-Event-ID or lastEventId.
//   - ping, every 15 s. One with an id marks where the stream began; @trpc/client forgets that id
//     after an error event.
//   - serialized-error: it was refused or has failed, though the status is 200. Reconnect after
//     SERVICE_UNAVAILABLE.
//   - return: it is complete.
//
// A stream checks its session every second, and ends with UNAUTHORIZED once that is revoked. At a
// change of role or a shutdown it closes with no event, so that the client reconnects.
//
// The session cookie is HttpOnly and SameSite=Strict, and Secure behind an https public URL. Its
// name holds the port, so that two instances on one host keep separate sessions. The pages'
// Content-Security-Policy allows no inline script or style, no other host, and no framing. A path
// with no file extension gets index.html, except under /.well-known.
//
// # Several processes
//
// Each MCP client starts a process of its own, but a port can have only one owner. So put
// [Group.Middleware] first in the router's middleware, and call [Group.Join] before serving. Each
// process authenticates its own callers. Progress, questions and cancelling cross between them.
//   - The leader's Sweep runs when the first process joins, and when the last leaves.
//   - A leader that leaves finishes its mutations first. If it is killed, they report an unknown
//     outcome and are not sent again.
//   - A query is asked again of the next leader. A subscription ends with SERVICE_UNAVAILABLE, and
//     its client resumes.
//   - If Version or Subject differs from the leader's, each call is refused.
//
// The locks and a Unix socket are in a private folder, Dir/group. Where no socket can be made
// there, the leader listens on a port of 127.0.0.1, and each side first sends a token from that
// folder. On Windows, keep Dir under the user's profile.
package transport
