// Package testobj builds objects for tests, from YAML and patches to it.
package testobj

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/argocdsteward/argocd-steward/object"
)

// Patches that many tests need.
const (
	// Owned gives an object an owner that does not control it.
	Owned = "metadata: {ownerReferences: [{apiVersion: v1, kind: Namespace, name: prod, uid: ns-uid}]}"
	// Controlled gives an object a controller.
	Controlled = "metadata: {ownerReferences: [{apiVersion: example.com/v1, kind: Operator, name: main, uid: op-uid, controller: true}]}"
)

// New merges YAML documents into one object, as a JSON merge patch does.
func New(tb testing.TB, docs ...string) *unstructured.Unstructured {
	tb.Helper()
	return Patch(tb, &unstructured.Unstructured{Object: map[string]any{}}, docs...)
}

// Named returns the object with the key id, such as apps/Deployment:prod/web.
func Named(tb testing.TB, id string, patches ...string) *unstructured.Unstructured {
	tb.Helper()
	key := Key(tb, id)
	obj := &unstructured.Unstructured{}
	obj.SetGroupVersionKind(key.GroupKind().WithVersion("v1"))
	obj.SetNamespace(key.Namespace)
	obj.SetName(key.Name)
	return Patch(tb, obj, patches...)
}

// Tracked is Named for an object that Argo CD applied for the app shop, whose
// destination is prod.
func Tracked(tb testing.TB, id string, patches ...string) *unstructured.Unstructured {
	tb.Helper()
	obj, key := Named(tb, id), Key(tb, id)
	if key.Namespace == "" {
		key.Namespace = "prod"
	}
	obj.SetAnnotations(map[string]string{object.TrackingIDAnnotation: "shop:" + key.ID()})
	return Patch(tb, obj, patches...)
}

// Annotated is a patch that sets annotations, each as "key: value".
func Annotated(entries string) string {
	return "metadata: {annotations: {" + entries + "}}"
}

// Key parses a key.
func Key(tb testing.TB, id string) object.Key {
	tb.Helper()
	key, err := object.ParseKey(id)
	if err != nil {
		tb.Fatal(err)
	}
	return key
}

// Patch returns a patched copy of obj.
func Patch(tb testing.TB, obj *unstructured.Unstructured, patches ...string) *unstructured.Unstructured {
	tb.Helper()
	obj = obj.DeepCopy()
	for _, patch := range patches {
		var fields map[string]any
		if err := yaml.Unmarshal([]byte(patch), &fields); err != nil {
			tb.Fatalf("%v in %s", err, patch)
		}
		merge(obj.Object, fields)
	}
	return obj
}

func merge(into, patch map[string]any) {
	for key, value := range patch {
		have, haveMap := into[key].(map[string]any)
		switch fields, isMap := value.(map[string]any); {
		case value == nil:
			delete(into, key)
		case isMap && haveMap:
			merge(have, fields)
		default:
			into[key] = value
		}
	}
}
