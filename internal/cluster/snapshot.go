package cluster

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/internal/manifest"
	"github.com/argocdsteward/argocd-steward/object"
)

// Snapshot is a Reader over what kubectl printed.
type Snapshot struct {
	catalog kinds.Catalog
	byKey   map[object.Key]*unstructured.Unstructured
	byKind  map[schema.GroupKind][]*unstructured.Unstructured
}

// NewSnapshot indexes a dump. An object may be in it twice, as when the output of
// two commands overlaps, but two objects may not share a key.
func NewSnapshot(dump []manifest.Manifest) (*Snapshot, error) {
	seen := make(map[object.Key]manifest.Manifest, len(dump))
	var unique []*unstructured.Unstructured
	for _, m := range dump {
		key := object.KeyOf(m.Object)
		first, repeated := seen[key]
		if !repeated {
			seen[key], unique = m, append(unique, m.Object)
		} else if uid := m.Object.GetUID(); uid == "" || uid != first.Object.GetUID() {
			return nil, fmt.Errorf("%s: another %s is already at %s", m.Position, key, first.Position)
		}
	}
	return SnapshotOf(unique), nil
}

// SnapshotOf indexes objs as they are. Of those that share a key, Get finds the last.
func SnapshotOf(objs []*unstructured.Unstructured) *Snapshot {
	s := &Snapshot{
		catalog: kinds.Builtin().WithCRDs(objs),
		byKey:   make(map[object.Key]*unstructured.Unstructured, len(objs)),
		byKind:  map[schema.GroupKind][]*unstructured.Unstructured{},
	}
	for _, obj := range objs {
		key := object.KeyOf(obj)
		kind := key.GroupKind()
		if _, known := s.catalog[kind]; !known {
			s.catalog[kind] = kinds.Guess(kind, key.Namespace != "")
		}
		s.byKey[key], s.byKind[kind] = obj, append(s.byKind[kind], obj)
	}
	return s
}

// Kinds implements Reader. A kind's scope is that of its first object, unless
// Kubernetes or a CRD in the snapshot defines it.
func (s *Snapshot) Kinds() kinds.Catalog { return s.catalog }

// DownGroups implements Reader.
func (s *Snapshot) DownGroups() []string { return nil }

// Get implements Reader. A snapshot has each object in one version only.
func (s *Snapshot) Get(_ context.Context, key object.Key, _ string) (*unstructured.Unstructured, error) {
	obj, found := s.byKey[key]
	if !found {
		return nil, notFound(key)
	}
	return obj, nil
}

// List implements Reader.
func (s *Snapshot) List(_ context.Context, q Query) ([]*unstructured.Unstructured, error) {
	return slices.DeleteFunc(slices.Clone(s.byKind[q.Kind]), func(obj *unstructured.Unstructured) bool {
		return q.Namespace != "" && s.catalog[q.Kind].Namespaced && obj.GetNamespace() != q.Namespace || !q.Matches(obj)
	}), nil
}
