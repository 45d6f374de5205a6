package stdio

import (
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// maxOutlineBytes is ample for the top level of a request.
const maxOutlineBytes = 4 << 10

// An outline is a JSON value with everything below its top level left out. It
// finds the id of a request that is too long or too deep to be parsed, whose
// client would otherwise wait for an answer for ever.
type outline struct {
	text              []byte
	depth             int
	inString, escaped bool
}

func outlineOf(data []byte) *outline {
	o := new(outline)
	o.add(data)
	return o
}

// add takes the next part of the value.
func (o *outline) add(part []byte) {
	for _, b := range part {
		before := o.depth
		switch {
		case o.escaped:
			o.escaped = false
		case o.inString:
			o.inString, o.escaped = b != '"', b == '\\'
		case b == '"':
			o.inString = true
		case b == '{' || b == '[':
			o.depth++
		case b == '}' || b == ']':
			o.depth--
		}
		if min(before, o.depth) <= 1 && len(o.text) < maxOutlineBytes {
			o.text = append(o.text, b)
		}
	}
}

// requestID returns the zero id if the value is no request, or shows none.
func (o *outline) requestID() jsonrpc.ID {
	var request struct{ ID, Method any }
	if json.Unmarshal(o.text, &request) != nil || request.Method == nil {
		return jsonrpc.ID{}
	}
	id, _ := jsonrpc.MakeID(request.ID)
	return id
}
