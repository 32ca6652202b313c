package argocd

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/object"
)

// Marked reports whether obj carries the app's mark, be it only a copy.
func Marked(obj *unstructured.Unstructured, tracking object.Tracking) bool {
	if tracking.Method == object.ByLabel {
		app, _, _ := unstructured.NestedString(obj.Object, "metadata", "labels", tracking.Label())
		return app == tracking.App
	}
	value, _, _ := unstructured.NestedString(obj.Object, "metadata", "annotations", object.TrackingIDAnnotation)
	id, ok := object.ParseTrackingID(value)
	return ok && id.App == tracking.App
}

// TrackingOf works out Argo CD's settings from how it marked one of the objects
// that the plugin added to app. The Job has no other way to learn them.
func TrackingOf(obj *unstructured.Unstructured, app string) (object.Tracking, error) {
	key, annotations := object.KeyOf(obj), obj.GetAnnotations()
	if id, ok := object.ParseTrackingID(annotations[object.TrackingIDAnnotation]); ok {
		if id.App != app || !id.Names(key) {
			return object.Tracking{}, fmt.Errorf("%s was made for the app %s, but is tracked as %s", key, app, id)
		}
		return object.Tracking{App: app, InstallationID: annotations[object.InstallationIDAnnotation]}, nil
	}

	var keys []string
	for label, value := range obj.GetLabels() {
		if value == app && label != inventory.ManagedByLabel {
			keys = append(keys, label)
		}
	}
	switch {
	case len(keys) == 1:
		return object.Tracking{App: app, Method: object.ByLabel, LabelKey: keys[0]}, nil
	case slices.Contains(keys, object.DefaultInstanceLabel):
		return object.Tracking{App: app, Method: object.ByLabel}, nil
	default:
		return object.Tracking{}, fmt.Errorf("%s does not show how Argo CD tracks the app %s", key, app)
	}
}
