package plugin

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/argocdsteward/argocd-steward/internal/testobj"
)

func TestOwnerReferences(t *testing.T) {
	const (
		namespaced, clusterScoped = "/ConfigMap:/x", "storage.k8s.io/StorageClass:/x"

		ns = "{apiVersion: v1, kind: Namespace, name: prod, uid: '1', blockOwnerDeletion: true"
		a  = "{apiVersion: x/v1, kind: A, name: a, uid: '2'"
		b  = "{apiVersion: x/v1, kind: B, name: b, uid: '3'"
		// The ends of a reference.
		plain, controls, follows = "}, ", ", controller: true}, ", ", controller: false}, "
	)
	for _, test := range []struct{ name, id, mode, in, out, message string }{
		{"sorted and merged", namespaced, "normalize", b + plain + a + plain + a + controls, a + controls + b + plain, ""},
		{"a Namespace controls nothing cluster-scoped", clusterScoped, "normalize", ns + controls + a + controls, ns + follows + a + controls, ""},
		{"but may control what is in it", namespaced, "normalize", ns + controls, ns + controls, ""},
		{"no uid", namespaced, "normalize", "{apiVersion: v1, kind: A, name: a}", "", "dropped the reference to owner A/a"},
		{"two controllers", namespaced, "normalize", a + controls + b + controls, "", "ConfigMap x: it has two controllers, A/a and B/b"},
		{"one uid for two owners", namespaced, "normalize", a + plain + strings.Replace(b, "3", "2", 1) + plain, "", "same uid"},
		{"a quoted flag", namespaced, "normalize", a + ", controller: 'true'}", "", "wrong type"},
		{"strip", namespaced, "strip", a + controls + b + controls, "", ""},
		{"keep", clusterScoped, "keep", b + plain + ns + controls, b + plain + ns + controls, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			with := func(refs string) objects {
				if refs == "" {
					return named(t, test.id)
				}
				return objects{testobj.Named(t, test.id, "metadata: {ownerReferences: ["+refs+"]}")}
			}
			out, err := Normalize(with(test.in), options(t, "ownerReferences="+test.mode).Params)
			if said := fmt.Sprint(out.Notes, err); !strings.Contains(said, test.message) || test.message == "" && said != "[] <nil>" {
				t.Fatalf("want %q, got %s", test.message, said)
			}
			if delta := cmp.Diff(with(test.out), out.Objects); err == nil && delta != "" {
				t.Error(delta)
			}
		})
	}
}
