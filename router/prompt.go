package router

// promptDescription is the meta by which a prompt is known.
type promptDescription string

// Prompt offers a query that returns a string to MCP clients as a prompt: a
// request that a person picks from a menu, and that their agent then follows.
// The fields of the query's input are the prompt's arguments, which clients
// send as strings. The prompt is named as a tool would be.
func Prompt(description string) Option { return Meta(promptDescription(description)) }

// Prompt returns the description given to [Prompt], and whether there was one.
func (p *Procedure) Prompt() (description string, ok bool) {
	text, ok := MetaOf[promptDescription](p)
	return string(text), ok
}
