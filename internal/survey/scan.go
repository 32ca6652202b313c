package survey

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/diff"
	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/internal/kinds"
)

// scan runs one query for many kinds. What the API server refuses to list is a
// warning, and simply not found.
type scan struct {
	kinds []kinds.Kind
	query cluster.Query
	// whole chooses the kinds of which more than metadata is read. Nil chooses none.
	whole func(kinds.Kind) bool
	// fallback are the namespaces to try where a kind may not be listed in all.
	fallback []string
}

// listing is the outcome for one kind.
type listing struct {
	objects []*unstructured.Unstructured
	refusal error
}

func (s scan) run(ctx context.Context, reader cluster.Reader) ([]*unstructured.Unstructured, []diff.Warning, error) {
	listings := make([]listing, len(s.kinds))
	err := cluster.Each(ctx, s.kinds, func(ctx context.Context, i int, kind kinds.Kind) (err error) {
		if listings[i], err = s.list(ctx, reader, kind); err != nil {
			return fmt.Errorf("listing %s: %w", kind.GroupKind, err)
		}
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	var found []*unstructured.Unstructured
	for _, l := range listings {
		found = append(found, l.objects...)
	}
	return found, s.warnings(listings, reader.DownGroups()), nil
}

func (s scan) list(ctx context.Context, reader cluster.Reader, kind kinds.Kind) (listing, error) {
	query := s.query
	query.Kind, query.MetadataOnly = kind.GroupKind, s.whole == nil || !s.whole(kind)
	objects, err := reader.List(ctx, query)
	if !cluster.Refused(err) {
		return listing{objects: objects}, err
	}
	l := listing{refusal: err}
	if !apierrors.IsForbidden(err) || !kind.Namespaced {
		return l, nil
	}
	for _, query.Namespace = range s.fallback {
		objects, err := reader.List(ctx, query)
		if err != nil && !cluster.Refused(err) {
			return listing{}, err
		}
		l.objects = append(l.objects, objects...)
	}
	return l, nil
}

func (s scan) warnings(listings []listing, downGroups []string) []diff.Warning {
	var warnings []diff.Warning
	for _, group := range downGroups {
		message := fmt.Sprintf("the API group %s is down, so its objects were not examined", group)
		warnings = append(warnings, diff.Warning{Code: "group-down", Message: message})
	}
	var forbidden []string
	for i, l := range listings {
		name := strings.TrimSuffix(s.kinds[i].Plural+"."+s.kinds[i].Group, ".")
		if apierrors.IsForbidden(l.refusal) {
			forbidden = append(forbidden, name)
		} else if l.refusal != nil {
			message := fmt.Sprintf("%s could not be listed, so they were not examined: %v", name, l.refusal)
			warnings = append(warnings, diff.Warning{Code: "list-failed", Message: message})
		}
	}
	if len(forbidden) > 0 {
		message := "objects of these kinds may be missing, since listing them all is forbidden: " + strings.Join(forbidden, ", ")
		warnings = append(warnings, diff.Warning{Code: "list-forbidden", Message: message})
	}
	return warnings
}
