package textfile

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"

	"github.com/sourcemod-mcp/sourcemod-mcp/router"
)

// Unread is the character that is shown in place of bytes that could not be read.
const Unread = "\uFFFD"

// An Encoding is one of those that browsers know, by its standard name. The
// zero value is UTF-8. A file's encoding is never guessed.
type Encoding string

// EncodingOption is embedded in the input of a procedure that reads or writes text.
type EncodingOption struct {
	Encoding Encoding `json:"encoding,omitempty" jsonschema_description:"If not UTF-8, such as windows-1252."`
}

// UnmarshalText takes any name that a browser takes, such as latin1.
func (e *Encoding) UnmarshalText(label []byte) error {
	codec, err := htmlindex.Get(cmp.Or(string(label), "utf-8"))
	if err != nil || codec == encoding.Replacement {
		return router.Errorf(router.BadRequest, "must be an encoding that browsers know, such as utf-8, windows-1252, windows-1251, gbk, shift_jis or utf-16le")
	}
	name, err := htmlindex.Name(codec)
	*e = Encoding(name)
	return err
}

func (e Encoding) String() string { return cmp.Or(string(e), "utf-8") }

// IsUTF8 reports whether text and its bytes are the same thing.
func (e Encoding) IsUTF8() bool { return e.String() == "utf-8" }

// IsUTF16 reports whether e is UTF-16, in either byte order.
func (e Encoding) IsUTF16() bool { return strings.HasPrefix(string(e), "utf-16") }

func (e Encoding) codec() encoding.Encoding {
	codec, _ := htmlindex.Get(e.String()) // UnmarshalText has checked the name
	return codec
}

// Decode returns the text of data, with [Unread] for what it cannot read. UTF-8
// is returned as it is, invalid bytes included, so that an edit can keep them.
func (e Encoding) Decode(data []byte) []byte {
	if e.IsUTF8() {
		return data
	}
	text, _ := e.convert(e.codec().NewDecoder().Bytes, data) // a decoder never fails
	return text
}

// Reader is [Encoding.Decode] for a stream.
func (e Encoding) Reader(r io.Reader) io.Reader {
	if e.IsUTF8() {
		return r
	}
	buffered := bufio.NewReader(r)
	decoded := e.codec().NewDecoder().Reader(buffered)
	if head, _ := buffered.Peek(len(BOM)); string(head) == BOM && !e.IsUTF16() {
		return io.MultiReader(io.LimitReader(buffered, int64(len(BOM))), decoded)
	}
	return decoded
}

// Encode undoes [Encoding.Decode]. It refuses a character that e lacks.
func (e Encoding) Encode(text []byte) ([]byte, error) {
	if e.IsUTF8() {
		return text, nil
	}
	encoder := e.codec().NewEncoder()
	data, err := e.convert(encoder.Bytes, text)
	if err == nil {
		return data, nil
	}
	for _, r := range strings.TrimPrefix(string(text), BOM) {
		if _, err := encoder.String(string(r)); err != nil {
			return nil, fmt.Errorf("the encoding %s has no %#U", e, r)
		}
	}
	return nil, err
}

// convert passes a UTF-8 byte order mark through, since a file that two editors
// have saved can have one before text in another encoding.
func (e Encoding) convert(with func([]byte) ([]byte, error), from []byte) ([]byte, error) {
	body, marked := bytes.CutPrefix(from, []byte(BOM))
	if !marked || e.IsUTF16() {
		return with(from)
	}
	converted, err := with(body)
	return append([]byte(BOM), converted...), err
}

// UnreadLine returns the first line whose text does not give back its bytes in
// data, or 0 if all of data can be read.
func (e Encoding) UnreadLine(data []byte) int {
	if e.IsUTF8() {
		return invalidLine(data)
	}
	if !e.IsUTF16() {
		data = bytes.TrimPrefix(data, []byte(BOM))
	}
	thereAndBack := transform.Chain(e.codec().NewDecoder(), encoding.ReplaceUnsupported(e.codec().NewEncoder()))
	again, piece, same := transform.NewReader(bytes.NewReader(data), thereAndBack), make([]byte, 4<<10), 0
	for {
		n, err := again.Read(piece)
		shared := commonPrefix(data[same:], piece[:n])
		switch same += shared; {
		case shared < n, err != nil && same < len(data):
			return 1 + bytes.Count(e.Decode(data[:same]), lf)
		case err != nil:
			return 0
		}
	}
}

func invalidLine(data []byte) int {
	number := 0
	for line := range bytes.Lines(data) {
		if number++; !utf8.Valid(line) {
			return number
		}
	}
	return 0
}

// IsASCII reports whether text has the same bytes in UTF-8 as in the older encodings.
func IsASCII[Text string | []byte](text Text) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Edit changes the text of data, and no other byte of it.
func (e Encoding) Edit(data []byte, edit func(text []byte) ([]byte, error)) ([]byte, error) {
	text := e.Decode(data)
	if err := Check(text); err != nil {
		return nil, err
	}
	if !e.IsUTF8() {
		if line := e.UnreadLine(data); line > 0 {
			return nil, fmt.Errorf("line %d holds bytes that are not %s, and they would be lost: name another encoding, or none, with which edit_file keeps every other byte", line, e)
		}
	}
	edited, err := edit(text)
	if err != nil {
		return nil, err
	}
	return e.Encode(edited)
}
