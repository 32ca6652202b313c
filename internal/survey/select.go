package survey

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/argoproj/gitops-engine/pkg/sync/hook"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdsteward/argocd-steward/diff"
	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/object"
	"github.com/argocdsteward/argocd-steward/prune"
)

// Selection chooses live objects as kubectl get does. Each field narrows it when set.
type Selection struct {
	// Targets are each TYPE or TYPE/NAME.
	Targets []string
	// Covers chooses the kinds if there are no Targets.
	Covers    func(schema.GroupKind) bool
	Namespace string
	Selector  labels.Selector
	// Tracking chooses an app's own objects, less hooks and bookkeeping.
	Tracking object.Tracking
}

// Selected is what a Selection found.
type Selected struct {
	Objects []*unstructured.Unstructured
	// Unmatched are the targets that found nothing. A TYPE has no name.
	Unmatched []object.Key
	Warnings  []diff.Warning
}

// Select reads the chosen objects. A target that cannot be read is an error.
func Select(ctx context.Context, reader cluster.Reader, s Selection) (Selected, error) {
	query := cluster.Query{Namespace: s.Namespace, Selector: s.Selector, Where: s.wants}
	if len(s.Targets) == 0 {
		return s.scan(ctx, reader, query)
	}

	var selected Selected
	for _, target := range s.Targets {
		typeName, name, named := strings.Cut(target, "/")
		if named && (name == "" || strings.Contains(name, "/")) {
			return Selected{}, fmt.Errorf("%q is not TYPE or TYPE/NAME", target)
		}
		kind, err := reader.Kinds().Find(typeName)
		if err != nil {
			return Selected{}, err
		}
		query.Kind, query.Name = kind.GroupKind, name
		key := reader.Kinds().Resolve(object.Key{Group: kind.Group, Kind: kind.Kind, Name: name}, s.Namespace)

		var objects []*unstructured.Unstructured
		if named && (key.Namespace != "" || !kind.Namespaced) {
			objects, err = getMatching(ctx, reader, key, query)
		} else {
			objects, err = reader.List(ctx, query)
		}
		if err != nil {
			return Selected{}, fmt.Errorf("reading %s: %w", target, err)
		}
		if len(objects) == 0 {
			selected.Unmatched = append(selected.Unmatched, key)
		}
		selected.Objects = append(selected.Objects, objects...)
	}
	return selected, nil
}

// scan finds the objects of the covered kinds, and all of an app's: one that has
// none at all is unmatched, so that a misspelt name does not pass as healthy.
func (s Selection) scan(ctx context.Context, reader cluster.Reader, query cluster.Query) (Selected, error) {
	covered := func(kind kinds.Kind) bool { return s.Covers == nil || s.Covers(kind.GroupKind) }
	chosen := slices.DeleteFunc(reader.Kinds().Stored(), func(kind kinds.Kind) bool {
		return !covered(kind) && (s.Tracking.App == "" || kind.IsEvent()) || s.Namespace != "" && !kind.Namespaced
	})
	objects, warnings, err := scan{kinds: chosen, query: query, whole: covered}.run(ctx, reader)
	selected := Selected{Objects: objects, Warnings: warnings}
	if len(objects) == 0 && s.Tracking.App != "" {
		selected.Unmatched = []object.Key{{Group: kinds.Application.Group, Kind: kinds.Application.Kind, Name: s.Tracking.App}}
	}
	return selected, err
}

// getMatching is a list of one object that needs no right to list.
func getMatching(ctx context.Context, reader cluster.Reader, key object.Key, query cluster.Query) ([]*unstructured.Unstructured, error) {
	obj, err := reader.Get(ctx, key, "")
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	case !query.Matches(obj):
		return nil, nil
	}
	return []*unstructured.Unstructured{obj}, nil
}

func (s Selection) wants(obj *unstructured.Unstructured) bool {
	if s.Tracking.App == "" {
		return true
	}
	ours, _ := prune.Owns(prune.Candidate{Object: obj}, prune.Policy{Tracking: s.Tracking})
	return ours && !hook.IsHook(obj) && !inventory.IsBookkeeping(obj)
}
