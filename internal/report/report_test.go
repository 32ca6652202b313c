package report

import (
	"strings"
	"testing"

	"github.com/argocdsteward/argocd-steward/diff"
	"github.com/argocdsteward/argocd-steward/health"
	"github.com/argocdsteward/argocd-steward/object"
)

func TestClusterTextCannotForgeALineOrSteerATerminal(t *testing.T) {
	result := NewHealth([]Judged{{
		Key:     object.Key{Kind: "Pod", Name: "x"},
		Verdict: health.Verdict{Status: health.Degraded, Message: "é\nHealthy \x1b[2J\u202e"},
	}}, nil)
	for colour, want := range map[bool]string{
		false: "Degraded: 0 of 1 healthy\n\nDegraded    Pod x\n",
		true:  "\x1b[1mDegraded: 0 of 1 healthy\x1b[0m\n\n\x1b[31mDegraded    Pod x\x1b[0m\n",
	} {
		var out strings.Builder
		want += `            é\nHealthy \x1b[2J\u202e` + "\n"
		if err := (Printer{Out: &out, Colour: colour}).Health(result); err != nil || out.String() != want {
			t.Errorf("want %q, got %q, %v", want, out.String(), err)
		}
	}
}

func TestSummaries(t *testing.T) {
	for summary, want := range map[diff.Summary]string{
		{}:                                "No changes",
		{Keep: 1, None: 2}:                "No changes, 1 kept, 2 unchanged",
		{Prune: 3, Leaked: 2}:             "3 to prune (2 that Argo CD would leak)",
		{Prune: 3, Leaked: 2, Deleted: 2}: "2 deleted, 1 for Argo CD to prune",
	} {
		if got := summarize(summary); got != want {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}
