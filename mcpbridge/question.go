package mcpbridge

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"maps"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// A call that asks a question runs in rounds. One round ends with the question
// and a random ticket; the client asks its user, and repeats the call with the
// ticket and the answer. For a client older than protocol 2026-07-28, the SDK
// does the repeating.

const (
	// questionLife is how long a person has to answer.
	questionLife = 10 * time.Minute
	// approveField names both the question and the one field of its form.
	approveField = "approve"
)

// approveForm has a box to tick, because a client may accept an empty form without showing it.
// It is not required, so that a form without it is a no and not a protocol error.
var approveForm = json.RawMessage(`{"type":"object","properties":{"approve":{"type":"boolean","title":"Approve","default":false}}}`)

type digest = [sha256.Size]byte

// openQuestions holds the questions that wait for an answer, by ticket.
type openQuestions struct {
	mu       sync.Mutex
	byTicket map[string]openQuestion
}

type openQuestion struct {
	call, text digest
	// earlier holds what the same call's other questions were answered.
	earlier map[digest]router.Answer
	asked   time.Time
}

func (q openQuestion) expired() bool { return time.Since(q.asked) > questionLife }

// A round is one run of a call's handler.
type round struct {
	caller router.Caller
	req    *mcp.CallToolRequest

	mu      sync.Mutex
	answers map[digest]router.Answer
	// unanswered is the first question of this round that has no answer yet.
	unanswered *string
}

// resume begins a round. A ticket counts once, and only for the call that it was
// given to; with any other the call starts afresh, and so asks again.
func (o *openQuestions) resume(ctx context.Context, req *mcp.CallToolRequest) *round {
	caller, _ := router.CallerFrom(ctx)
	r := &round{caller: caller, req: req}
	o.mu.Lock()
	question, found := o.byTicket[req.Params.RequestState]
	delete(o.byTicket, req.Params.RequestState)
	o.mu.Unlock()
	reply, replied := req.Params.InputResponses[approveField].(*mcp.ElicitResult)
	if !found || !replied || question.expired() || question.call != r.call() {
		return r
	}
	r.answers = map[digest]router.Answer{question.text: router.Declined}
	if reply.Action == "accept" && reply.Content[approveField] == true {
		r.answers[question.text] = router.Approved
	}
	maps.Copy(r.answers, question.earlier)
	return r
}

// suspend returns the result that puts a round's unanswered question, or nil if it has none.
func (o *openQuestions) suspend(r *round) *mcp.CallToolResult {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unanswered == nil {
		return nil
	}
	ticket := rand.Text()
	question := openQuestion{call: r.call(), text: sha256.Sum256([]byte(*r.unanswered)), earlier: r.answers, asked: time.Now()}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.byTicket == nil {
		o.byTicket = map[string]openQuestion{}
	}
	maps.DeleteFunc(o.byTicket, func(_ string, q openQuestion) bool { return q.expired() })
	o.byTicket[ticket] = question
	return &mcp.CallToolResult{
		RequestState:  ticket,
		InputRequests: mcp.InputRequestMap{approveField: &mcp.ElicitParams{Mode: "form", Message: *r.unanswered, RequestedSchema: approveForm}},
	}
}

func (r *round) ask(question string) router.Answer {
	r.mu.Lock()
	defer r.mu.Unlock()
	if answer, ok := r.answers[sha256.Sum256([]byte(question))]; ok {
		return answer
	}
	if !showsForms(r.req.ClientCapabilities()) {
		return router.Unreachable
	}
	if r.unanswered == nil {
		r.unanswered = &question
	}
	return router.Pending
}

// call stands for who called which tool with what, in whatever order a client writes the arguments.
func (r *round) call() digest {
	var arguments any
	decoder := json.NewDecoder(bytes.NewReader(r.req.Params.Arguments))
	decoder.UseNumber()
	_ = decoder.Decode(&arguments) // The SDK has parsed them, so they are valid or absent.
	text, _ := json.Marshal([]any{r.caller.ID, r.caller.Device, r.req.Params.Name, arguments})
	return sha256.Sum256(text)
}

// showsForms reports whether a client can put a question. One that names no mode means forms.
func showsForms(client *mcp.ClientCapabilities) bool {
	return client != nil && client.Elicitation != nil && (client.Elicitation.Form != nil || client.Elicitation.URL == nil)
}
