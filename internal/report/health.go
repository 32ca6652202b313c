package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/argocdsteward/argocd-steward/diff"
	"github.com/argocdsteward/argocd-steward/health"
	"github.com/argocdsteward/argocd-steward/object"
)

// Health is the result of the health command.
type Health struct {
	// Status is the worst of the resources'.
	Status    health.Status  `json:"status"`
	Resources []Judged       `json:"resources"`
	Warnings  []diff.Warning `json:"warnings"`
}

// Judged is the health of one object.
type Judged struct {
	object.Key
	health.Verdict
}

// NewHealth sorts resources, lists each once, and ranks them.
func NewHealth(resources []Judged, warnings []diff.Warning) Health {
	h := Health{Status: health.Healthy, Resources: append([]Judged{}, resources...), Warnings: append([]diff.Warning{}, warnings...)}
	slices.SortStableFunc(h.Resources, func(a, b Judged) int { return a.Compare(b.Key) })
	h.Resources = slices.Compact(h.Resources)
	for _, r := range h.Resources {
		if r.Status.Worse(h.Status) {
			h.Status = r.Status
		}
	}
	return h
}

var statusColours = map[health.Status]colour{
	"":                 dim,
	health.Healthy:     green,
	health.Suspended:   cyan,
	health.Progressing: yellow,
	health.Missing:     yellow,
	health.Degraded:    red,
	health.Unknown:     red,
}

// Health prints the health of some objects.
func (p Printer) Health(result Health) error {
	return write(p, result, func(page *page, result Health) {
		page.line(bold, "%s: %s", result.Status, result.tally())
		if len(result.Resources) > 0 {
			page.WriteString("\n")
		}
		for _, r := range result.Resources {
			page.line(statusColours[r.Status], "%-11s %s", cmp.Or(r.Status, "(no check)"), r.Key)
			if r.Message != "" {
				page.line(plain, "%-11s %s", "", r.Message)
			}
		}
	})
}

func (h Health) tally() string {
	checked, healthy := 0, 0
	for _, r := range h.Resources {
		if r.Status != "" {
			checked++
		}
		if r.Status == health.Healthy {
			healthy++
		}
	}
	if checked == 0 {
		return "no object with a health check"
	}
	return fmt.Sprintf("%d of %d healthy", healthy, checked)
}
