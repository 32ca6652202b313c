// Package manifest reads and writes Kubernetes objects as YAML and JSON.
//
// With pruning, a lost document is a deletion, so whatever cannot be read whole
// is an error. Errors give a file and a line but never quote the input, which
// may be a Secret.
package manifest

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/object"
)

// Position is a line in a file.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Manifest is an object and the place where its document starts.
type Manifest struct {
	Object   *unstructured.Unstructured
	Position Position
}

// Objects drops the positions.
func Objects(manifests []Manifest) []*unstructured.Unstructured {
	objs := make([]*unstructured.Unstructured, len(manifests))
	for i, m := range manifests {
		objs[i] = m.Object
	}
	return objs
}

// CheckUnique fails if two manifests resolve to the same key.
func CheckUnique(manifests []Manifest, resolve func(object.Key) object.Key) error {
	seen := make(map[object.Key]Position, len(manifests))
	for _, m := range manifests {
		key := resolve(object.KeyOf(m.Object))
		if first, repeated := seen[key]; repeated && key.Name != "" {
			return fmt.Errorf("%s: %s is already defined at %s", m.Position, key, first)
		}
		seen[key] = m.Position
	}
	return nil
}
