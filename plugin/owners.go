package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/ptr"

	"github.com/argocdsteward/argocd-steward/internal/kinds"
)

type ownerMode string

const (
	normalizeOwners ownerMode = "normalize"
	stripOwners     ownerMode = "strip"
	keepOwners      ownerMode = "keep"
)

// rewriteOwners applies the ownerReferences parameter to obj, and returns a note
// for each reference that it had to drop.
func rewriteOwners(obj *unstructured.Unstructured, mode ownerMode, clusterScoped bool) (notes []string, err error) {
	if mode == keepOwners {
		return nil, nil
	}
	var refs []metav1.OwnerReference
	if mode != stripOwners {
		if refs, err = readOwners(obj); err != nil {
			return nil, err
		}
		if refs, notes, err = normalize(refs, clusterScoped); err != nil {
			return nil, err
		}
	}
	obj.SetOwnerReferences(refs)
	return notes, nil
}

// readOwners is GetOwnerReferences, except that it does not read a quoted
// "true" as no flag at all.
func readOwners(obj *unstructured.Unstructured) ([]metav1.OwnerReference, error) {
	value, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "metadata", "ownerReferences")
	if value == nil {
		return nil, nil
	}
	var metadata metav1.ObjectMeta
	fields := map[string]any{"ownerReferences": value}
	if runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(fields, &metadata, true) != nil {
		return nil, errors.New("metadata.ownerReferences has an unknown field or a value of the wrong type")
	}
	return metadata.OwnerReferences, nil
}

func normalize(refs []metav1.OwnerReference, clusterScoped bool) (unique []metav1.OwnerReference, notes []string, err error) {
	slices.SortStableFunc(refs, func(a, b metav1.OwnerReference) int { return cmp.Compare(a.UID, b.UID) })
	for _, ref := range refs {
		if ref.UID == "" {
			notes = append(notes, fmt.Sprintf("dropped the reference to owner %s, which has no uid", describe(ref)))
			continue
		}
		if kinds.IsCleanUpLink(ref, clusterScoped) {
			ref.Controller = new(false)
		}
		if len(unique) == 0 || unique[len(unique)-1].UID != ref.UID {
			unique = append(unique, ref)
			continue
		}
		first := &unique[len(unique)-1]
		if first.Kind != ref.Kind || first.Name != ref.Name {
			// Keeping the wrong one would have the garbage collector delete the object.
			return nil, nil, fmt.Errorf("owners %s and %s have the same uid", describe(*first), describe(ref))
		}
		first.Controller = either(first.Controller, ref.Controller)
		first.BlockOwnerDeletion = either(first.BlockOwnerDeletion, ref.BlockOwnerDeletion)
	}

	var controller string
	for _, ref := range unique {
		if !ptr.Deref(ref.Controller, false) {
			continue
		}
		if controller != "" {
			return nil, nil, fmt.Errorf("it has two controllers, %s and %s, and only one owner may be", controller, describe(ref))
		}
		controller = describe(ref)
	}
	return unique, notes, nil
}

// either merges the flags of a repeated reference, whatever their order.
func either(a, b *bool) *bool {
	if a == nil || ptr.Deref(b, false) {
		return b
	}
	return a
}

func describe(ref metav1.OwnerReference) string {
	return ref.Kind + "/" + ref.Name
}
