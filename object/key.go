// Package object says which object is which, and whose it is, in Argo CD's terms.
package object

import (
	"cmp"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Key identifies an object across API versions.
type Key struct {
	Group     string `json:"group"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// KeyOf returns the key of obj as it is written.
func KeyOf(obj *unstructured.Unstructured) Key {
	gvk := obj.GroupVersionKind()
	return Key{Group: gvk.Group, Kind: gvk.Kind, Namespace: obj.GetNamespace(), Name: obj.GetName()}
}

// ParseKey is the inverse of [Key.ID].
func ParseKey(id string) (Key, error) {
	// Names may hold colons, as in system:node, but never a slash.
	groupKind, location, _ := strings.Cut(id, ":")
	if strings.Count(groupKind, "/") != 1 || strings.Count(location, "/") != 1 {
		return Key{}, fmt.Errorf("%q is not of the form group/Kind:namespace/name", id)
	}
	var k Key
	k.Group, k.Kind, _ = strings.Cut(groupKind, "/")
	k.Namespace, k.Name, _ = strings.Cut(location, "/")
	return k, nil
}

// ID spells the key as a tracking id does: apps/Deployment:prod/web.
func (k Key) ID() string {
	return k.Group + "/" + k.Kind + ":" + k.Namespace + "/" + k.Name
}

// String spells the key for people: Deployment.apps prod/web.
func (k Key) String() string {
	name := k.Name
	if k.Namespace != "" {
		name = k.Namespace + "/" + name
	}
	return strings.TrimSpace(k.GroupKind().String() + " " + name)
}

// GroupKind returns the key's type.
func (k Key) GroupKind() schema.GroupKind {
	return schema.GroupKind{Group: k.Group, Kind: k.Kind}
}

// Compare orders keys by group, kind, namespace and name.
func (k Key) Compare(other Key) int {
	return cmp.Or(
		cmp.Compare(k.Group, other.Group),
		cmp.Compare(k.Kind, other.Kind),
		cmp.Compare(k.Namespace, other.Namespace),
		cmp.Compare(k.Name, other.Name),
	)
}
