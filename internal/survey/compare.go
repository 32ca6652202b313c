// Package survey fetches what the pure packages need to decide, and hands it to
// them. It is given a cluster.Reader, so it cannot write.
package survey

import (
	"context"
	"fmt"

	"github.com/argoproj/gitops-engine/pkg/sync/hook"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdsteward/argocd-steward/diff"
	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/object"
)

// mostGets is the number of objects of one kind and namespace up to which
// asking for each is cheaper than listing their neighbours too.
const mostGets = 10

// Compare holds each desired object, which has its final namespace, against the
// live one. An object that cannot be read is an error: it may well exist.
func Compare(ctx context.Context, reader cluster.Reader, desired []*unstructured.Unstructured, opts diff.Options) ([]diff.Resource, error) {
	live := make([]*unstructured.Unstructured, len(desired))
	unlisted, err := listCrowded(ctx, reader, desired, live)
	if err != nil {
		return nil, err
	}
	resources := make([]diff.Resource, len(desired))
	err = cluster.Each(ctx, desired, func(ctx context.Context, i int, obj *unstructured.Unstructured) (err error) {
		if unlisted[i] {
			key := object.KeyOf(obj)
			if live[i], err = reader.Get(ctx, key, obj.GroupVersionKind().Version); apierrors.IsNotFound(err) {
				live[i] = nil
			} else if err != nil {
				return fmt.Errorf("reading %s: %w", key, err)
			}
		}
		resources[i], err = diff.Compare(obj, live[i], opts)
		return err
	})
	return resources, err
}

// batch is the desired objects that one list covers, as indexes by name.
type batch struct {
	gvk       schema.GroupVersionKind
	namespace string
	indexes   map[string]int
}

// listCrowded fills in live where a list pays and is allowed, and reports which
// objects are still to be read.
func listCrowded(ctx context.Context, reader cluster.Reader, desired, live []*unstructured.Unstructured) (unlisted []bool, err error) {
	type place struct {
		gvk       schema.GroupVersionKind
		namespace string
	}
	unlisted = make([]bool, len(desired))
	batches := map[place]batch{}
	var crowded []batch
	for i, obj := range desired {
		if hook.IsHook(obj) || obj.GetName() == "" {
			continue
		}
		unlisted[i] = true
		at := place{obj.GroupVersionKind(), obj.GetNamespace()}
		b, found := batches[at]
		if !found {
			b = batch{gvk: at.gvk, namespace: at.namespace, indexes: map[string]int{}}
			batches[at] = b
		}
		if b.indexes[obj.GetName()] = i; len(b.indexes) == mostGets+1 {
			crowded = append(crowded, b)
		}
	}
	return unlisted, cluster.Each(ctx, crowded, func(ctx context.Context, _ int, b batch) error {
		objs, err := reader.List(ctx, cluster.Query{
			Kind: b.gvk.GroupKind(), Version: b.gvk.Version, Namespace: b.namespace,
			Where: func(obj *unstructured.Unstructured) bool {
				_, wanted := b.indexes[obj.GetName()]
				return wanted
			},
		})
		if cluster.Refused(err) {
			return nil // the right to get may reach further than the right to list
		} else if err != nil {
			return fmt.Errorf("listing %s: %w", b.gvk.GroupKind(), err)
		}
		for _, i := range b.indexes {
			unlisted[i] = false
		}
		for _, obj := range objs {
			live[b.indexes[obj.GetName()]] = obj
		}
		return nil
	})
}
