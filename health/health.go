// Package health judges objects as Argo CD does, with better checks for what
// operators manage. Each check is one Lua file under checks, which both this
// package and, through [Export], Argo CD run.
package health

import (
	"fmt"
	"sync"

	engine "github.com/argoproj/gitops-engine/pkg/health"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Status is one of Argo CD's words for health. It is empty where no check applies.
type Status string

// The statuses, from best to worst.
const (
	Healthy     Status = "Healthy"
	Suspended   Status = "Suspended"
	Progressing Status = "Progressing"
	Missing     Status = "Missing"
	Degraded    Status = "Degraded"
	Unknown     Status = "Unknown"
)

// Worse reports whether s is worse than other. No status ranks as Healthy does.
func (s Status) Worse(other Status) bool {
	return engine.IsWorse(engine.HealthStatusCode(other), engine.HealthStatusCode(s))
}

// Verdict is a status and its reason.
type Verdict struct {
	Status  Status `json:"status"`
	Message string `json:"message"`
}

// Checker judges objects. It is safe for concurrent use.
type Checker struct {
	overrides []override

	mu       sync.Mutex
	programs map[schema.GroupKind]*program
}

// NewChecker returns a checker that tries, in this order, the user's overrides in
// argoCDConfig, our checks, Argo CD's bundled ones and gitops-engine's.
// argoCDConfig is the data of argocd-cm, and may be nil.
func NewChecker(argoCDConfig map[string]string) (*Checker, error) {
	overrides, err := parseOverrides(argoCDConfig)
	if err != nil {
		return nil, fmt.Errorf("argocd-cm: %w", err)
	}
	return &Checker{overrides: overrides, programs: map[schema.GroupKind]*program{}}, nil
}

// Check judges obj. A check that fails gives Unknown, with the error as message.
func (c *Checker) Check(obj *unstructured.Unstructured) Verdict {
	status, err := engine.GetResourceHealth(obj, scripted{c})
	switch {
	case status != nil:
		return Verdict{Status: Status(status.Status), Message: status.Message}
	case err != nil:
		return Verdict{Status: Unknown, Message: err.Error()}
	default:
		return Verdict{}
	}
}

// Covers reports whether any check applies to a kind.
func (c *Checker) Covers(kind schema.GroupKind) bool {
	_, found := c.script(kind)
	return found || engine.GetHealthCheckFunc(kind.WithVersion("")) != nil
}

// scripted puts our Lua checks where the engine looks before it uses its own.
type scripted struct{ *Checker }

func (s scripted) GetResourceHealth(obj *unstructured.Unstructured) (*engine.HealthStatus, error) {
	prog, err := s.program(obj.GroupVersionKind().GroupKind())
	if prog == nil {
		return nil, err
	}
	verdict, err := prog.run(obj)
	if err != nil {
		return nil, err
	}
	return &engine.HealthStatus{Status: engine.HealthStatusCode(verdict.Status), Message: verdict.Message}, nil
}

// program returns the compiled script for a kind, or nil if it has none.
func (c *Checker) program(kind schema.GroupKind) (*program, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	prog, cached := c.programs[kind]
	if cached {
		return prog, nil
	}
	if s, found := c.script(kind); found {
		var err error
		if prog, err = compile(s); err != nil {
			return nil, err
		}
	}
	c.programs[kind] = prog
	return prog, nil
}
