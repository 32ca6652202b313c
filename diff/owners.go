package diff

import (
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
)

// ownerChanges compares owner references as a set keyed by uid. One that only
// the live object has is an operator's doing, and no difference.
func ownerChanges(desired, live *unstructured.Unstructured) []Change {
	var w walker
	have := live.GetOwnerReferences()
	for _, want := range desired.GetOwnerReferences() {
		path := fmt.Sprintf("metadata.ownerReferences[uid=%s]", want.UID)
		i := slices.IndexFunc(have, func(ref metav1.OwnerReference) bool { return ref.UID == want.UID })
		if i < 0 {
			w.record(path, nil, ownerFields(want), false)
		} else {
			w.compare(path, ownerFields(have[i]), ownerFields(want), false)
		}
	}
	return w.changes
}

func ownerFields(ref metav1.OwnerReference) map[string]any {
	return map[string]any{
		"apiVersion":         ref.APIVersion,
		"kind":               ref.Kind,
		"name":               ref.Name,
		"controller":         ptr.Deref(ref.Controller, false),
		"blockOwnerDeletion": ptr.Deref(ref.BlockOwnerDeletion, false),
	}
}
