package kinds

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/internal/testobj"
)

func catalog(t *testing.T) Catalog {
	t.Helper()
	var crds []*unstructured.Unstructured
	for _, spec := range []string{
		"group: longhorn.io, names: {kind: Node, plural: nodes}",
		"group: longhorn.io, names: {kind: Volume, plural: volumes, shortNames: [lhv]}",
		"group: example.com, scope: Cluster, names: {kind: Volume, plural: volumes}",
	} {
		crds = append(crds, testobj.Named(t, "apiextensions.k8s.io/CustomResourceDefinition:/x", "spec: {"+spec+"}"))
	}
	return Builtin().WithCRDs(crds)
}

func TestResolve(t *testing.T) {
	for written, want := range map[string]string{
		"/ConfigMap:/a": "/ConfigMap:prod/a", "/ConfigMap:edge/a": "/ConfigMap:edge/a", "/Namespace:edge/a": "/Namespace:/a",
		"example.com/Volume:edge/a": "example.com/Volume:/a", "example.com/Unknown:/a": "example.com/Unknown:prod/a",
	} {
		if got := catalog(t).Resolve(testobj.Key(t, written), "prod").ID(); got != want {
			t.Errorf("%s: want %s, got %s", written, want, got)
		}
	}
}

func TestFind(t *testing.T) {
	for name, want := range map[string]string{
		"pdb": "PodDisruptionBudget.policy <nil>", "Deployment": "Deployment.apps <nil>", "nodes": "Node <nil>",
		"nodes.longhorn.io": "Node.longhorn.io <nil>", "lhv": "Volume.longhorn.io <nil>",
		"volumes": "say volumes.example.com or volumes.longhorn.io", "pdb.apps": "no resource type",
	} {
		kind, err := catalog(t).Find(name)
		if got := fmt.Sprint(kind.GroupKind, err); !strings.Contains(got, want) {
			t.Errorf("%s: want %q, got %q", name, want, got)
		}
	}
}
