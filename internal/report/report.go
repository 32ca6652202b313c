// Package report prints results, as text for people and as JSON for programs.
package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// Format is a value of the --output flag.
type Format string

// The formats.
const (
	Text Format = "text"
	JSON Format = "json"
)

// Printer writes each result whole or not at all.
type Printer struct {
	Out    io.Writer
	Format Format
	Colour bool
}

func write[T any](p Printer, result T, text func(*page, T)) error {
	page := &page{colour: p.Colour}
	if p.Format == JSON {
		encoder := json.NewEncoder(page)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(result); err != nil {
			return err
		}
	} else {
		text(page, result)
	}
	_, err := page.WriteTo(p.Out)
	return err
}

// colour is a parameter of the ANSI sequence that sets it.
type colour string

const (
	plain  colour = ""
	bold   colour = "1"
	dim    colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

// page is text in the making.
type page struct {
	bytes.Buffer
	colour bool
}

func (p *page) line(c colour, format string, args ...any) {
	text := Printable(fmt.Sprintf(format, args...))
	if p.colour && c != plain {
		text = "\x1b[" + string(c) + "m" + text + "\x1b[0m"
	}
	p.WriteString(text + "\n")
}

// Printable escapes control characters. Names and messages come from a cluster,
// and must not be able to forge a line or steer a terminal.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return out.String()
}
