package diff

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/internal/testobj"
	"github.com/argocdsteward/argocd-steward/object"
)

const deployment = `spec: {replicas: 2, template: {spec: {containers: [{name: web, image: "web:1", args: [a, b]}]}}}`

var shop = Options{Tracking: object.Tracking{App: "shop"}, Namespace: "prod"}

// synced returns an object as Argo CD leaves it, and as patches change it afterwards.
func synced(t *testing.T, id, fields string, patches ...string) *unstructured.Unstructured {
	t.Helper()
	obj := testobj.Tracked(t, id, fields)
	applied, err := obj.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	lastApplied := testobj.Annotated(fmt.Sprintf("kubectl.kubernetes.io/last-applied-configuration: %q", applied))
	return testobj.Patch(t, obj, append([]string{lastApplied, "metadata: {uid: u, resourceVersion: '7'}"}, patches...)...)
}

func wantChanges(t *testing.T, desired, live *unstructured.Unstructured, opts Options, want ...string) {
	t.Helper()
	desiredBefore, liveBefore := desired.DeepCopy(), live.DeepCopy()
	r, err := Compare(desired, live, opts)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range r.Changes {
		got = append(got, fmt.Sprintf("%s: %v -> %v", c.Path, c.From, c.To))
	}
	if delta := cmp.Diff(want, got); delta != "" || (r.Action == Update) != (len(want) > 0) || r.Reason == "" {
		t.Errorf("action %s (%s), changes (-want +got):\n%s", r.Action, r.Reason, delta)
	}
	if !cmp.Equal(desired, desiredBefore) || !cmp.Equal(live, liveBefore) {
		t.Error("Compare changed its arguments")
	}
}

func TestChanges(t *testing.T) {
	containers := func(list string) string { return "spec: {template: {spec: {containers: [" + list + "]}}}" }
	const web = `{name: web, image: "web:1", args: [a, b]}`
	for _, test := range []struct {
		name, inGit, inCluster string
		want                   []string
	}{
		{"defaults and status", "status: {replicas: 9}", "{spec: {revisionHistoryLimit: 10}, status: {replicas: 2}}", nil},
		{"an injected sidecar", "", containers(web + ", {name: proxy, image: p}"), nil},
		{"the plugin's stamp", "", testobj.Annotated("argocd-steward/inventory: default"), nil},
		{"an operator's owner", "", testobj.Owned, nil},
		{"an absent owner flag", strings.Replace(testobj.Owned, "uid:", "controller: false, uid:", 1), testobj.Owned, nil},
		{"an owner flag", testobj.Controlled, strings.Replace(testobj.Controlled, "true", "false", 1),
			[]string{"metadata.ownerReferences[uid=op-uid].controller: false -> true"}},
		{"a changed field", "spec: {replicas: 3}", "", []string{"spec.replicas: 2 -> 3"}},
		{"drift", "", "spec: {replicas: 5}", []string{"spec.replicas: 5 -> 2"}},
		{"a removed field", containers(`{name: web, image: "web:1"}`), "", []string{"spec.template.spec.containers[name=web].args: [a b] -> <nil>"}},
		{"a removed field with a default", "spec: {replicas: null}", "", []string{"spec.replicas: 2 -> 1"}},
		{"a key with dots", "metadata: {labels: {example.com/tier: web}}", "", []string{`metadata.labels["example.com/tier"]: <nil> -> web`}},
		{"in a named item", containers(`{name: web, image: "web:2", args: [b]}`), "", []string{
			"spec.template.spec.containers[name=web].args: [a b] -> [b]",
			"spec.template.spec.containers[name=web].image: web:1 -> web:2",
		}},
		{"another app's object", "", testobj.Annotated("argocd.argoproj.io/tracking-id: 'blog:apps/Deployment:prod/web'"), []string{
			`metadata.annotations["argocd.argoproj.io/tracking-id"]: blog:apps/Deployment:prod/web -> shop:apps/Deployment:prod/web`,
		}},
	} {
		t.Run(test.name, func(t *testing.T) {
			const id = "apps/Deployment:prod/web"
			wantChanges(t, testobj.Named(t, id, deployment, test.inGit), synced(t, id, deployment, test.inCluster), shop, test.want...)
		})
	}
}

func TestTrackingMarksAreNoDifference(t *testing.T) {
	const role = "rbac.authorization.k8s.io/ClusterRole:/reader"
	for _, opts := range []Options{{}, shop, {Tracking: shop.Tracking}} {
		wantChanges(t, testobj.Named(t, role), synced(t, role, ""), opts)
	}
	labelled := testobj.Named(t, role, "metadata: {labels: {app.kubernetes.io/instance: shop}}")
	for _, opts := range []Options{{}, {Tracking: object.Tracking{App: "shop", Method: object.ByLabel}}} {
		wantChanges(t, testobj.Named(t, role), labelled, opts)
	}
}

func TestObjectsThatAreNotCompared(t *testing.T) {
	for annotations, want := range map[string]Action{"": Create, "argocd.argoproj.io/hook: PreSync": None, "argocd.argoproj.io/hook: Skip": None} {
		if got, err := Compare(testobj.Named(t, "batch/Job:prod/x", testobj.Annotated(annotations)), nil, shop); err != nil || got.Action != want {
			t.Errorf("%q: want %s, got %+v, %v", annotations, want, got, err)
		}
	}
}

func TestSecretChangesAreNamedButNotShown(t *testing.T) {
	const id = "/Secret:prod/db"
	live := synced(t, id, "data: {same: c2FtZQ==, changed: b2xk, removed: b2xk}")
	wantChanges(t, testobj.Named(t, id, "stringData: {same: same, changed: old, removed: old}"), live, shop)
	wantChanges(t, testobj.Named(t, id, "stringData: {same: same, changed: new, added: new}"), live, shop,
		"data.added: <nil> -> (hidden, new)", "data.changed: (hidden) -> (hidden, new)", "data.removed: (hidden) -> <nil>")
}

func TestSecretValuesNeverAppear(t *testing.T) {
	// Both values are valid base64, so that each shape gets as far as it can.
	const before, after = "SWORDFISH111", "SWORDFISH222"
	const secret, wrapper = "/Secret:prod/db", "kubernetes.crossplane.io/Object:/db"
	shapes := map[string][]string{
		secret: {
			"{}", "data: {k: VALUE}", "stringData: {k: VALUE}", "stringdata: {k: VALUE}", "data: {k: 'VALUE!'}", "data: VALUE",
			"stringData: {'k:VALUE'}", "stringData: {k: x, VALUE}", "data: {VALUE: ''}", "stringData: {'k=VALUE': x}",
			"data: [VALUE]", "data: {k: {nested: VALUE}}", "stringData: {k: [VALUE]}", "metadata: {annotations: {copy: VALUE}}",
			"metadata: {annotations: {argocd.argoproj.io/sync-options: ServerSideApply=true}}\ndata: {k: VALUE}",
			"metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{\"data\": VALUE'}}",
		},
		wrapper: {
			"{}", "spec: {manifest: {kind: Secret, data: {k: VALUE}}}", "spec: {manifest: {kind: Secret, stringData: {k: VALUE}}}",
			"spec: {manifest: {kind: Secret, data: {k: {VALUE: x}}}}",
			"spec: {manifest: {kind: ConfigMap}}", "spec: {manifest: [{kind: Secret, data: {k: VALUE}}]}", "spec: {manifest: text}",
		},
	}
	for id, shapes := range shapes {
		for _, was := range shapes {
			for _, now := range shapes {
				live := synced(t, id, strings.ReplaceAll(was, "VALUE", before))
				r, err := Compare(testobj.Named(t, id, strings.ReplaceAll(now, "VALUE", after)), live, shop)
				encoded, jsonErr := json.Marshal(r)
				// U1dPUkRGSVNI is SWORDFISH in base64.
				if all := fmt.Sprint(string(encoded), err, jsonErr); strings.Contains(all, "SWORDFISH") || strings.Contains(all, "U1dPUkRGSVNI") {
					t.Errorf("from %s to %s leaks: %s", was, now, all)
				}
			}
		}
	}
}

func TestResult(t *testing.T) {
	named := func(name string) object.Key { return object.Key{Kind: "ConfigMap", Name: name} }
	quiet := NewResult([]Resource{{Key: named("b"), Action: Keep, Leaked: true}, {Key: named("a"), Action: None}}, nil)
	if quiet.Differs() || quiet.Resources[0].Name != "a" || quiet.Summary != (Summary{Keep: 1, None: 1}) {
		t.Errorf("got %+v", quiet)
	}
	for _, action := range []Action{Create, Update, Prune} {
		if !NewResult([]Resource{{Action: action}}, nil).Differs() {
			t.Errorf("%s is a difference", action)
		}
	}
	for _, result := range []Result{quiet, NewResult(nil, nil)} {
		if encoded, err := json.Marshal(result); err != nil || strings.Contains(string(encoded), "null") {
			t.Errorf("want every list as [], got %s, %v", encoded, err)
		}
	}
}
