// Package kinds knows the scope and names of API kinds.
package kinds

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdsteward/argocd-steward/object"
)

// Kinds that rules in several packages single out.
var (
	CRD       = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	Claim     = schema.GroupKind{Kind: "PersistentVolumeClaim"}
	Namespace = schema.GroupKind{Kind: "Namespace"}
	Role      = schema.GroupKind{Group: "rbac.authorization.k8s.io", Kind: "Role"}
	Secret    = schema.GroupKind{Kind: "Secret"}

	Application = schema.GroupKind{Group: "argoproj.io", Kind: "Application"}
	StatefulSet = schema.GroupKind{Group: "apps", Kind: "StatefulSet"}
)

// IsCleanUpLink reports whether ref is a Namespace owning a cluster-scoped object,
// which is never control. Knative before 1.20 sets the flag all the same:
// https://github.com/knative/pkg/pull/3255
func IsCleanUpLink(ref metav1.OwnerReference, clusterScoped bool) bool {
	return clusterScoped && ref.APIVersion == "v1" && ref.Kind == Namespace.Kind
}

// Kind is what must be known to address objects of one kind.
type Kind struct {
	schema.GroupKind
	Plural     string
	ShortNames []string
	Namespaced bool
	// Versions are those served, the preferred first. Only a cluster knows them.
	Versions []string
	// Virtual kinds, such as reviews and metrics, have no stored objects to list.
	Virtual bool
}

// IsEvent reports whether the kind is one of Kubernetes' two views of events.
func (k Kind) IsEvent() bool {
	return k.Kind == "Event" && (k.Group == "" || k.Group == "events.k8s.io")
}

// Catalog is a set of known kinds.
type Catalog map[schema.GroupKind]Kind

// WithCRDs returns a copy of the catalog that also has the kinds which the CRDs
// among objs define. What the catalog already says wins: a scope cannot change.
func (c Catalog) WithCRDs(objs []*unstructured.Unstructured) Catalog {
	extended := maps.Clone(c)
	for _, obj := range objs {
		if obj.GroupVersionKind().GroupKind() != CRD {
			continue
		}
		spec := func(path ...string) string {
			value, _, _ := unstructured.NestedString(obj.Object, append([]string{"spec"}, path...)...)
			return value
		}
		kind := Kind{
			GroupKind:  schema.GroupKind{Group: spec("group"), Kind: spec("names", "kind")},
			Plural:     spec("names", "plural"),
			Namespaced: spec("scope") != "Cluster",
		}
		kind.ShortNames, _, _ = unstructured.NestedStringSlice(obj.Object, "spec", "names", "shortNames")
		if _, known := extended[kind.GroupKind]; !known && kind.Group != "" && kind.Plural != "" {
			extended[kind.GroupKind] = kind
		}
	}
	return extended
}

// Resolve returns the key under which the object lives once it is applied to
// namespace. Like Argo CD, it takes an unknown kind to be namespaced.
func (c Catalog) Resolve(key object.Key, namespace string) object.Key {
	if kind, known := c[key.GroupKind()]; known && !kind.Namespaced {
		key.Namespace = ""
	} else {
		key.Namespace = cmp.Or(key.Namespace, namespace)
	}
	return key
}

// Stored returns the kinds that have objects to list, in a stable order.
func (c Catalog) Stored() []Kind {
	stored := slices.DeleteFunc(slices.Collect(maps.Values(c)), func(k Kind) bool { return k.Virtual })
	slices.SortFunc(stored, func(a, b Kind) int {
		return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
	})
	return stored
}

// Find looks a type up as kubectl spells it: pdb, volumes.longhorn.io, Deployment.
// Without a group, Kubernetes' own kind wins, and any other tie is an error.
func (c Catalog) Find(typeName string) (Kind, error) {
	name, group, qualified := strings.Cut(strings.ToLower(typeName), ".")
	builtin := Builtin()
	var found Kind
	var candidates []string
	for _, kind := range c.Stored() {
		named := name == kind.Plural || name == strings.ToLower(kind.Kind) || slices.Contains(kind.ShortNames, name)
		if !named || qualified && group != kind.Group {
			continue
		}
		if _, ok := builtin[kind.GroupKind]; ok {
			return kind, nil
		}
		found = kind
		candidates = append(candidates, kind.Plural+"."+kind.Group)
	}
	switch len(candidates) {
	case 0:
		return Kind{}, fmt.Errorf("there is no resource type %q", typeName)
	case 1:
		return found, nil
	default:
		return Kind{}, fmt.Errorf("resource type %q is ambiguous: say %s", typeName, strings.Join(candidates, " or "))
	}
}
