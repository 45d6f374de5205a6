package web

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Before protocol 2026-07-28, a client cancels a call or answers its question in
// a POST of its own, which the SDK's stateless handler cannot match to the call.
// The SDK's sessions can, but they are lost at a restart and keep their first
// caller. So such a client gets a session id that needs no storage, and only its
// calls in flight are remembered.

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	// assumedVersion is what a request with no version header speaks.
	assumedVersion     = "2025-03-26"
	sessionlessVersion = "2026-07-28"
	methodCancelled    = "notifications/cancelled"
)

// newSessionID returns an id that says what questions its client can put to a person.
func newSessionID(initialize json.RawMessage) string {
	var params struct {
		Capabilities struct{ Elicitation *mcp.ElicitationCapabilities }
	}
	_ = json.Unmarshal(initialize, &params) // The SDK refuses a malformed one.
	elicitation, _ := json.Marshal(params.Capabilities.Elicitation)
	return rand.Text() + "." + base64.RawURLEncoding.EncodeToString(elicitation)
}

// capabilitiesOf reads what [newSessionID] wrote. Any other id has none.
func capabilitiesOf(sessionID string) *mcp.ClientCapabilities {
	var capabilities mcp.ClientCapabilities
	_, encoded, _ := strings.Cut(sessionID, ".")
	elicitation, _ := base64.RawURLEncoding.DecodeString(encoded)
	_ = json.Unmarshal(elicitation, &capabilities.Elicitation)
	return &capabilities
}

// sessions passes what a client POSTs about a call to the request that is running it.
type sessions struct {
	server *mcp.Server
	// inFlight maps each topic to the func(jsonrpc.Message) that takes its messages.
	inFlight sync.Map
}

// A client is one session of one key. No other key can reach its calls.
type client struct{ device, session string }

// A topic is a call that the client may cancel, or a question that it may answer.
type topic struct {
	client
	call, question jsonrpc.ID
}

// serve answers a message that needs a session, or a plain call, and reports false for any other.
func (s *sessions) serve(ctx context.Context, c echo.Context, body []byte) (served bool, err error) {
	header := c.Request().Header
	version := cmp.Or(header.Get(versionHeader), assumedVersion)
	if version >= sessionlessVersion || !slices.Contains(mcp.SupportedProtocolVersions(), version) {
		return false, nil
	}
	caller, _ := router.CallerFrom(ctx)
	from := client{caller.Device, header.Get(sessionHeader)}
	message, _ := jsonrpc.DecodeMessage(body) // The SDK answers a batch, and what is malformed.
	switch m := message.(type) {
	case *jsonrpc.Response:
		return true, s.pass(c, topic{client: from, question: m.ID}, m)
	case *jsonrpc.Request:
		switch {
		case m.Method == "initialize":
			c.Response().Header().Set(sessionHeader, newSessionID(m.Params))
		case from.session == "" && isPlainCall(header, m): // the SDK's handler would decode it twice more
			return true, s.run(ctx, newCallConn(c, s, from, m), version)
		case from.session == "":
		case m.Method == methodCancelled && !m.IsCall():
			return true, s.pass(c, topic{client: from, call: cancelledID(m)}, m)
		case m.Method == "tools/call" && m.IsCall() && acceptsEvents(c.Request()):
			return true, s.call(ctx, c, from, version, m)
		}
	}
	return false, nil
}

// isPlainCall reports whether a request is a tool call that leaves the SDK's handler nothing to check or to stream.
func isPlainCall(header http.Header, m *jsonrpc.Request) bool {
	return m.Method == "tools/call" && m.IsCall() && header.Get(echo.HeaderContentType) == echo.MIMEApplicationJSON &&
		bytes.HasPrefix(m.Params, []byte("{")) && !bytes.Contains(m.Params, []byte(`"_meta"`))
}

// pass accepts a message even if its call has ended, since the client cannot know that.
func (s *sessions) pass(c echo.Context, about topic, message jsonrpc.Message) error {
	if take, ok := s.inFlight.Load(about); ok {
		take.(func(jsonrpc.Message))(message)
	}
	return c.NoContent(http.StatusAccepted)
}

func cancelledID(notification *jsonrpc.Request) jsonrpc.ID {
	var params mcp.CancelledParams
	_ = json.Unmarshal(notification.Params, &params) // Without an id it matches no call.
	id, _ := jsonrpc.MakeID(params.RequestID)
	return id
}

// call runs a tool that its client may cancel.
func (s *sessions) call(ctx context.Context, c echo.Context, from client, version string, request *jsonrpc.Request) error {
	conn := newCallConn(c, s, from, request)
	about := topic{client: from, call: request.ID}
	if _, taken := s.inFlight.LoadOrStore(about, conn.deliver); taken {
		return router.Errorf(router.BadRequest, "the request id %.80v is in use", request.ID.Raw())
	}
	defer s.inFlight.Delete(about)
	return s.run(ctx, conn, version)
}

// run runs a tool to its end, which a hang-up does not hasten in these versions.
func (s *sessions) run(ctx context.Context, conn *callConn, version string) error {
	session, err := s.server.Connect(context.WithoutCancel(ctx), conn, &mcp.ServerSessionOptions{State: &mcp.ServerSessionState{
		InitializeParams:          &mcp.InitializeParams{ProtocolVersion: version, Capabilities: capabilitiesOf(conn.client.session)},
		InitializedParams:         &mcp.InitializedParams{},
		NegotiatedProtocolVersion: version,
		LogLevel:                  "info",
	}})
	if err != nil {
		return err
	}
	return session.Wait()
}
