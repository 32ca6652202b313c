package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/argocdsteward/argocd-steward/diff"
	"github.com/argocdsteward/argocd-steward/internal/report"
)

// choice is a flag that takes one of a few words.
type choice[T ~string] struct {
	value   *T
	choices []T
}

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Type() string {
	words := make([]string, len(c.choices))
	for i, word := range c.choices {
		words[i] = string(word)
	}
	return strings.Join(words, "|")
}

func (c choice[T]) Set(value string) error {
	if !slices.Contains(c.choices, T(value)) {
		return fmt.Errorf("it must be one of %s", c.Type())
	}
	*c.value = T(value)
	return nil
}

func bindOutput(flags *pflag.FlagSet, format *report.Format) {
	*format = report.Text
	flags.VarP(choice[report.Format]{format, []report.Format{report.Text, report.JSON}}, "output", "o", "format of the result")
}

func (p process) printer(format report.Format) report.Printer {
	file, isFile := p.stdout.(*os.File)
	colour := isFile && term.IsTerminal(int(file.Fd())) && p.getenv("NO_COLOR") == "" && p.getenv("TERM") != "dumb"
	return report.Printer{Out: p.stdout, Format: format, Colour: colour}
}

func (p process) warn(warnings []diff.Warning) {
	for _, warning := range warnings {
		p.say("warning: %s", warning.Message)
	}
}
