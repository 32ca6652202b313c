package cluster

import (
	"context"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argocdsteward/argocd-steward/object"
)

// Delete deletes obj only if it is still exactly as it was read. Otherwise the
// error is a Conflict.
func (c *Client) Delete(ctx context.Context, obj *unstructured.Unstructured, propagation metav1.DeletionPropagation) error {
	resource, err := c.resourceOf(object.KeyOf(obj), obj.GroupVersionKind().Version)
	if err != nil {
		return err
	}
	return resource.Delete(ctx, obj.GetName(), metav1.DeleteOptions{
		PropagationPolicy: &propagation,
		Preconditions:     &metav1.Preconditions{UID: new(obj.GetUID()), ResourceVersion: new(obj.GetResourceVersion())},
	})
}

// Patch applies a strategic merge patch to an object of a built-in kind.
func (c *Client) Patch(ctx context.Context, key object.Key, patch []byte) (*unstructured.Unstructured, error) {
	resource, err := c.resourceOf(key, "")
	if err != nil {
		return nil, err
	}
	return resource.Patch(ctx, key.Name, types.StrategicMergePatchType, patch, metav1.PatchOptions{})
}

// MayDelete asks the authorizer alone. That tells a missing right from a policy's
// refusal, which can be a Forbidden error too.
func (c *Client) MayDelete(ctx context.Context, key object.Key) (bool, error) {
	review := &unstructured.Unstructured{Object: map[string]any{
		"spec": map[string]any{"resourceAttributes": map[string]any{
			"verb":      "delete",
			"group":     key.Group,
			"resource":  c.catalog[key.GroupKind()].Plural,
			"namespace": key.Namespace,
			"name":      key.Name,
		}},
	}}
	gv := authorizationv1.SchemeGroupVersion
	review.SetGroupVersionKind(gv.WithKind("SelfSubjectAccessReview"))
	answer, err := c.dynamic.Resource(gv.WithResource("selfsubjectaccessreviews")).Create(ctx, review, metav1.CreateOptions{})
	if err != nil {
		return false, err
	}
	allowed, _, err := unstructured.NestedBool(answer.Object, "status", "allowed")
	return allowed, err
}
