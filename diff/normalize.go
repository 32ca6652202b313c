package diff

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/object"
)

const argoCDManager = "argocd-controller"

// normalizer runs on the desired, live and last-applied objects alike.
type normalizer struct{}

func (normalizer) Normalize(obj *unstructured.Unstructured) error {
	// Argo CD ignores status by default, and ownerChanges compares the references.
	delete(obj.Object, "status")
	unstructured.RemoveNestedField(obj.Object, "metadata", "ownerReferences")
	return nil
}

// dropBookkeeping removes what the API server and kubectl keep about an object.
// Last-applied is a second copy of a Secret's values.
func dropBookkeeping(obj map[string]any) {
	unstructured.RemoveNestedField(obj, "metadata", "managedFields")
	unstructured.RemoveNestedField(obj, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
}

// mark is one label or annotation.
type mark struct{ field, key string }

var (
	stampMark        = mark{"annotations", inventory.StampAnnotation}
	trackingMark     = mark{"annotations", object.TrackingIDAnnotation}
	installationMark = mark{"annotations", object.InstallationIDAnnotation}
)

func (m mark) get(obj *unstructured.Unstructured) string {
	value, _, _ := unstructured.NestedString(obj.Object, "metadata", m.field, m.key)
	return value
}

// set removes the mark when value is empty.
func (m mark) set(obj *unstructured.Unstructured, value string) {
	metadata, _ := obj.Object["metadata"].(map[string]any)
	entries, _ := metadata[m.field].(map[string]any)
	switch {
	case value == "":
		delete(entries, m.key)
	case entries != nil:
		entries[m.key] = value
	case metadata != nil:
		metadata[m.field] = map[string]any{m.key: value}
	}
}

// alignMarks gives desired the marks that the plugin and Argo CD add on the way
// to the cluster. A mark that is to be ignored takes the live object's value.
func alignMarks(desired, live *unstructured.Unstructured, opts Options) {
	tracking := opts.Tracking
	label := mark{"labels", tracking.Label()}
	labelled := tracking.Method == object.ByLabel || tracking.Method == object.ByAnnotationAndLabel
	ignore := func(marks ...mark) {
		for _, m := range marks {
			m.set(desired, m.get(live))
		}
	}

	ignore(stampMark)
	key := object.KeyOf(desired)
	switch {
	case tracking.App == "" || key.GroupKind() == kinds.CRD:
		// Argo CD does not track CRDs.
		ignore(trackingMark, installationMark)
		if labelled && key.GroupKind() != kinds.CRD || label.get(desired) == "" {
			ignore(label)
		}
	case tracking.Method == object.ByLabel:
		label.set(desired, tracking.App)
	default:
		liveID, _ := object.ParseTrackingID(trackingMark.get(live))
		key.Namespace = cmp.Or(key.Namespace, opts.Namespace, liveID.Key.Namespace)
		trackingMark.set(desired, object.TrackingID{App: tracking.App, Key: key}.String())
		installationMark.set(desired, tracking.InstallationID)
		if labelled {
			label.set(desired, labelValue(tracking.App))
		}
		// Argo CD excuses an object that still has the label of the older method.
		if label.get(live) != "" {
			trackingMark.set(live, trackingMark.get(desired))
			if label.get(desired) == "" {
				label.set(live, "")
			}
		}
	}
}

// labelValue shortens an instance name as annotation+label tracking does.
func labelValue(app string) string {
	return strings.TrimRight(app[:min(len(app), validation.LabelValueMaxLength)], "-_.")
}
