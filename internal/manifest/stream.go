package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	strictjson "sigs.k8s.io/json"
)

// unicodeBreaks end a line for the YAML parser, which is left to deal with them.
const unicodeBreaks = "\u0085\u2028\u2029"

var byteOrderMark = []byte("\uFEFF")

// chunk is the text of one YAML document, or of a run of JSON values.
type chunk struct {
	text  []byte
	start Position
}

// at returns the position of the chunk's nth line, counted from 1.
func (c chunk) at(line int) Position {
	return Position{File: c.start.File, Line: c.start.Line + line - 1}
}

// atOffset returns the position of a byte of the chunk.
func (c chunk) atOffset(offset int) Position {
	return c.at(1 + bytes.Count(c.text[:min(offset, len(c.text))], []byte("\n")))
}

// decode returns the documents in text that are not empty.
func decode(file string, text []byte) ([]document, error) {
	var all []document
	for _, c := range split(file, text) {
		docs, isJSON, err := c.decodeJSON()
		if !isJSON {
			docs, err = c.decodeYAML()
		}
		if err != nil {
			return nil, err
		}
		all = append(all, docs...)
	}
	return all, nil
}

// split cuts text at YAML's document markers, which no value can contain at the
// start of a line. Each chunk begins at its first line of content.
func split(file string, text []byte) []chunk {
	var chunks []chunk
	open := false
	number := 0
	// YAML ends a line at a bare CR too, so a comment must not swallow what follows one.
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	for line := range bytes.Lines(text) {
		number++
		// Joining files leaves their byte-order marks at the start of a line.
		line = bytes.TrimPrefix(line, byteOrderMark)
		if isMarker(line) {
			open = false
			line = line[len("---"):]
		}
		if !open {
			content := bytes.TrimSpace(line)
			remark := bytes.HasPrefix(content, []byte("#")) || bytes.HasPrefix(line, []byte("%YAML "))
			if len(content) == 0 || remark && !bytes.ContainsAny(content, unicodeBreaks) {
				continue
			}
			open = true
			chunks = append(chunks, chunk{start: Position{File: file, Line: number}})
		}
		last := &chunks[len(chunks)-1]
		last.text = append(last.text, line...)
	}
	return chunks
}

func isMarker(line []byte) bool {
	if !bytes.HasPrefix(line, []byte("---")) && !bytes.HasPrefix(line, []byte("...")) {
		return false
	}
	return len(line) == 3 || strings.IndexByte(" \t\r\n", line[3]) >= 0
}

// decodeJSON reads a stream of JSON objects. It reports false for a chunk that
// should be read as YAML, whose flow mappings open with a brace too.
func (c chunk) decodeJSON() (docs []document, isJSON bool, err error) {
	if !bytes.HasPrefix(bytes.TrimSpace(c.text), []byte("{")) {
		return nil, false, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(c.text))
	position, counted := c.start, 0
	for {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return docs, true, nil
		} else if err != nil {
			offset := len(bytes.TrimRight(c.text, " \t\r\n"))
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				offset = int(syntax.Offset)
			}
			isJSON = len(docs) > 1 || strings.HasSuffix(c.start.File, ".json")
			return nil, isJSON, fmt.Errorf("%s: invalid JSON", c.atOffset(offset))
		}
		offset := int(decoder.InputOffset()) - len(raw)
		position.Line += bytes.Count(c.text[counted:offset], []byte("\n"))
		counted = offset

		doc := document{position: position}
		repeated, err := strictjson.UnmarshalStrict(raw, &doc.value, strictjson.DisallowDuplicateFields)
		if err != nil {
			return nil, true, fmt.Errorf("%s: invalid JSON: a number is out of range", position)
		}
		if len(repeated) > 0 {
			located := chunk{text: raw, start: position}.repeatedKey()
			return nil, true, cmp.Or(located, fmt.Errorf("%s: a key is repeated", position))
		}
		if doc.value != nil {
			docs = append(docs, doc)
		}
	}
}
