package diff

import (
	"slices"

	"github.com/argocdsteward/argocd-steward/object"
)

// Action is what a sync would do to an object.
type Action string

// The actions. Keep is for an object that has left Git but will not be deleted.
const (
	Create Action = "create"
	Update Action = "update"
	Prune  Action = "prune"
	Keep   Action = "keep"
	None   Action = "none"
)

// Pruner says who deletes a pruned object.
type Pruner string

// The pruners.
const (
	ArgoCD  Pruner = "argocd"
	Steward Pruner = "steward"
)

// Change is one field that differs. From or To is nil where the field is absent.
// A Secret's values are never in it.
type Change struct {
	Path string `json:"path"`
	From any    `json:"from"`
	To   any    `json:"to"`
}

// Warning is something to know before trusting or applying a result.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Resource is the outcome for one object.
type Resource struct {
	object.Key
	Action Action `json:"action"`
	Reason string `json:"reason"`
	// Leaked is true when the object has left Git and Argo CD cannot see it.
	Leaked bool `json:"leaked"`
	// PrunedBy is set when Action is Prune.
	PrunedBy Pruner `json:"prunedBy,omitempty"`
	// Deleted is true once this run has deleted the object and seen it go.
	Deleted  bool      `json:"deleted,omitempty"`
	Changes  []Change  `json:"changes"`
	Warnings []Warning `json:"warnings"`
}

// Summary counts resources by action. Leaked and Deleted are parts of Prune.
type Summary struct {
	Create  int `json:"create"`
	Update  int `json:"update"`
	Prune   int `json:"prune"`
	Keep    int `json:"keep"`
	None    int `json:"none"`
	Leaked  int `json:"leaked"`
	Deleted int `json:"deleted"`
}

// Result is a change set. Every output format and the exit code come from it.
type Result struct {
	Summary   Summary    `json:"summary"`
	Resources []Resource `json:"resources"`
	// Warnings name what could not be read.
	Warnings []Warning `json:"warnings"`
}

// NewResult sorts and counts resources. No list in the result is nil.
func NewResult(resources []Resource, warnings []Warning) Result {
	result := Result{Resources: append([]Resource{}, resources...), Warnings: append([]Warning{}, warnings...)}
	slices.SortStableFunc(result.Resources, func(a, b Resource) int { return a.Compare(b.Key) })
	for i := range result.Resources {
		r := &result.Resources[i]
		r.Changes = append([]Change{}, r.Changes...)
		r.Warnings = append([]Warning{}, r.Warnings...)
		result.Summary.count(*r)
	}
	return result
}

// Differs reports whether a sync with prune on would change anything.
func (r Result) Differs() bool {
	return r.Summary.Create+r.Summary.Update+r.Summary.Prune > 0
}

func (s *Summary) count(r Resource) {
	switch r.Action {
	case Create:
		s.Create++
	case Update:
		s.Update++
	case Prune:
		s.Prune++
		if r.Leaked {
			s.Leaked++
		}
		if r.Deleted {
			s.Deleted++
		}
	case Keep:
		s.Keep++
	case None:
		s.None++
	}
}
