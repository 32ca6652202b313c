package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/argoproj/gitops-engine/pkg/sync/hook"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"

	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/object"
)

// errNoGrant means that the Job may not even read one of the plugin's objects.
var errNoGrant = errors.New("the Job has no grant for it")

// retire removes a generation. The home Role goes last, so that a Job which is
// killed on the way leaves the next one all that it needs to finish.
func retire(ctx context.Context, c Cluster, g inventory.Stored) error {
	if !g.MarkerGone {
		if err := remove(ctx, c, g.Marker()); err != nil {
			return err
		}
	}
	for _, grant := range g.Grants {
		// A role that is gone no longer lets us see that it is.
		if err := remove(ctx, c, grant, inventory.BindingOf(grant)); err != nil && !errors.Is(err, errNoGrant) {
			return err
		}
	}
	home := object.KeyOf(g.Home)
	return remove(ctx, c, home, append(slices.Clone(g.Pages), inventory.BindingOf(home))...)
}

// remove deletes one of the plugin's objects. The right to delete its dependents
// goes with it, so it leaves them to the garbage collector.
func remove(ctx context.Context, c Cluster, key object.Key, dependents ...object.Key) error {
	err := retry.RetryOnConflict(retry.DefaultRetry, func() error {
		obj, err := c.Get(ctx, key, "")
		if apierrors.IsForbidden(err) {
			return errNoGrant
		} else if err != nil {
			return err
		}
		owner := metav1.OwnerReference{APIVersion: obj.GetAPIVersion(), Kind: key.Kind, Name: key.Name, UID: obj.GetUID()}
		for _, dependent := range dependents {
			if _, err := release(ctx, c, dependent, owner); err != nil && !apierrors.IsNotFound(err) {
				return err
			}
		}
		if hook.HasHookFinalizer(obj) {
			if obj, err = release(ctx, c, key); err != nil {
				return err
			}
		}
		return c.Delete(ctx, obj, metav1.DeletePropagationBackground)
	})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

// release gives one of the plugin's hooks its owners. It also drops Argo CD's
// hook finalizer, which a terminated sync leaves and nothing else would remove.
func release(ctx context.Context, c Cluster, key object.Key, owners ...metav1.OwnerReference) (*unstructured.Unstructured, error) {
	var patch struct {
		Metadata struct {
			Owners         []metav1.OwnerReference `json:"ownerReferences,omitempty"`
			DropFinalizers []string                `json:"$deleteFromPrimitiveList/finalizers"`
		} `json:"metadata"`
	}
	patch.Metadata.Owners, patch.Metadata.DropFinalizers = owners, []string{hook.HookFinalizer}
	data, err := json.Marshal(patch)
	if err != nil {
		return nil, err
	}
	return c.Patch(ctx, key, data)
}
