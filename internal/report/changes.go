package report

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/argocdsteward/argocd-steward/diff"
)

var actionStyles = map[diff.Action]struct {
	sign   string
	colour colour
}{
	diff.Create: {"+", green},
	diff.Update: {"~", yellow},
	diff.Prune:  {"-", red},
	diff.Keep:   {"!", cyan},
	diff.None:   {"=", dim},
}

// Changes prints a change set. As text, it lists unchanged objects only if all is set.
func (p Printer) Changes(result diff.Result, all bool) error {
	return write(p, result, func(page *page, result diff.Result) {
		page.line(bold, "%s", summarize(result.Summary))
		gap := "\n"
		for _, r := range result.Resources {
			if all || r.Action != diff.None || len(r.Warnings) > 0 {
				page.WriteString(gap)
				page.resource(r)
				gap = ""
			}
		}
	})
}

func (p *page) resource(r diff.Resource) {
	style, action := actionStyles[r.Action], string(r.Action)
	if r.Deleted {
		action = "deleted"
	}
	p.line(style.colour, "%s %s %s", style.sign, action, r.Key)
	if r.Action != diff.Create && r.Action != diff.Update {
		p.line(plain, "    %s", r.Reason)
	}
	for _, change := range r.Changes {
		p.line(plain, "    %s: %s -> %s", change.Path, value(change.From), value(change.To))
	}
	for _, warning := range r.Warnings {
		p.line(yellow, "    warning: %s", warning.Message)
	}
}

func summarize(s diff.Summary) string {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(s.Create, "to create")
	add(s.Update, "to update")
	add(s.Deleted, "deleted")
	if leaked := s.Leaked - s.Deleted; leaked > 0 {
		add(s.Prune-s.Deleted, fmt.Sprintf("to prune (%d that Argo CD would leak)", leaked))
	} else {
		add(s.Prune-s.Deleted, "for Argo CD to prune")
	}
	if len(parts) == 0 {
		parts = []string{"No changes"}
	}
	add(s.Keep, "kept")
	add(s.None, "unchanged")
	return strings.Join(parts, ", ")
}

func value(v any) string {
	if v == nil {
		return "(absent)"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(v) != nil {
		return "(unprintable)"
	}
	return strings.TrimSpace(text.String())
}
