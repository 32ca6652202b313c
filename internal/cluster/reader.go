// Package cluster reaches live objects, in a cluster or in a snapshot of one.
package cluster

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/object"
)

// Reader is a read-only view of live objects. A kind that is not served has no
// objects, but one whose API group is down is an error.
type Reader interface {
	// Kinds returns the kinds that are served. The caller must not change it.
	Kinds() kinds.Catalog
	// DownGroups returns the API groups whose kinds could not be discovered.
	DownGroups() []string
	// Get reads an object in version, or in the preferred version if that is
	// empty or not served. A missing object is a NotFound error.
	Get(ctx context.Context, key object.Key, version string) (*unstructured.Unstructured, error)
	// List returns the objects that match.
	List(ctx context.Context, q Query) ([]*unstructured.Unstructured, error)
}

// Query selects objects of one kind. Its other fields narrow it when set.
type Query struct {
	Kind      schema.GroupKind
	Version   string
	Namespace string
	Name      string
	Selector  labels.Selector
	// MetadataOnly lets the reader leave out all but type and metadata.
	MetadataOnly bool
	// Where drops objects as they arrive, so that a scan need not hold a cluster in memory.
	Where func(*unstructured.Unstructured) bool
}

// Matches applies Name, Selector and Where to an object that was not listed by an API server.
func (q Query) Matches(obj *unstructured.Unstructured) bool {
	return (q.Name == "" || obj.GetName() == q.Name) &&
		(q.Selector == nil || q.Selector.Matches(labels.Set(obj.GetLabels()))) &&
		q.wants(obj)
}

func (q Query) wants(obj *unstructured.Unstructured) bool {
	return q.Where == nil || q.Where(obj)
}

// Refused reports whether the API server answered, but with an error. Any other
// failure means that it cannot be reached.
func Refused(err error) bool {
	var status apierrors.APIStatus
	return errors.As(err, &status) && !apierrors.IsUnauthorized(err)
}

// parallelRequests bounds the load on the API server, in place of a rate limit.
const parallelRequests = 16

// Each calls do for every item, several at a time, and stops at the first error.
func Each[T any](ctx context.Context, items []T, do func(ctx context.Context, i int, item T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for i, item := range items {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return do(ctx, i, item)
		})
	}
	return group.Wait()
}

func notFound(key object.Key) error {
	return apierrors.NewNotFound(schema.GroupResource{Group: key.Group, Resource: key.Kind}, key.Name)
}
