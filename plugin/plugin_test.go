package plugin

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/internal/testobj"
)

type objects = []*unstructured.Unstructured

func options(t *testing.T, params ...string) Options {
	t.Helper()
	opts := Options{App: "shop", Namespace: "prod", Image: "steward:1"}
	for _, param := range params {
		name, value, _ := strings.Cut(param, "=")
		if err := opts.Params.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	return opts
}

func named(t *testing.T, ids ...string) (objs objects) {
	t.Helper()
	for _, id := range ids {
		objs = append(objs, testobj.Named(t, id))
	}
	return objs
}

func generate(t *testing.T, objs objects, opts Options) objects {
	t.Helper()
	out, err := Generate(objs, opts)
	if err != nil {
		t.Fatal(err)
	}
	return out.Objects
}

func marker(t *testing.T, objs objects) *unstructured.Unstructured {
	t.Helper()
	out := generate(t, objs, options(t))
	return out[slices.IndexFunc(out, func(obj *unstructured.Unstructured) bool { return inventory.IsBookkeeping(obj) })]
}

// grants lists the rights that objs give on anything but the plugin's own objects.
func grants(t *testing.T, objs objects) (all []string) {
	t.Helper()
	for _, obj := range objs {
		var role rbacv1.Role
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &role); err != nil {
			t.Fatal(err)
		}
		for _, rule := range role.Rules {
			if len(rule.ResourceNames) == 0 || !strings.HasPrefix(rule.ResourceNames[0], "steward-") {
				all = append(all, fmt.Sprint(role.Namespace, ": ", rule.Verbs, rule.APIGroups, rule.Resources, rule.ResourceNames))
			}
		}
	}
	return all
}

func TestGrantsCoverTheObjectsAlone(t *testing.T) {
	objs := append(
		named(t, "/ConfigMap:/a", "/ConfigMap:prod/b", "/Secret:edge/c", "/Namespace:/edge", "storage.k8s.io/StorageClass:prod/d", "x.io/Mouse:/e", "y.io/Unknown:/f"),
		testobj.Named(t, "batch/Job:/hook", testobj.Annotated("argocd.argoproj.io/hook: PreSync")),
		testobj.Named(t, "apiextensions.k8s.io/CustomResourceDefinition:/mice.x.io", "spec: {group: x.io, scope: Cluster, names: {kind: Mouse, plural: mice}}"),
	)
	want := []string{
		"prod: [list] [rbac.authorization.k8s.io] [roles] []",
		": [get delete] [storage.k8s.io] [storageclasses] [d]",
		": [get delete] [x.io] [mice] [e]",
		"edge: [get delete] [] [secrets] [c]",
		"prod: [get delete] [] [configmaps] [a b]",
		"prod: [get delete] [y.io] [*] [f]",
	}
	if delta := cmp.Diff(want, grants(t, generate(t, objs, options(t)))); delta != "" {
		t.Error(delta)
	}
	if got := grants(t, generate(t, objs, options(t, "allowDataLoss=true"))); !slices.Contains(got, ": [get delete] [] [namespaces] [edge]") {
		t.Errorf("allowDataLoss gives no grant on the Namespace: %q", got)
	}
	if got := grants(t, generate(t, objs, options(t, "prune=report"))); len(got) != len(want) || strings.Contains(fmt.Sprint(got), "delete") {
		t.Errorf("report mode may only get: %q", got)
	}
	if got := generate(t, objs, options(t, "prune=off")); !cmp.Equal(got, objs) {
		t.Errorf("prune=off changes the source: %s", cmp.Diff(objs, got))
	}
}

func TestGenerationFollowsTheSetOfObjectsAlone(t *testing.T) {
	objs := named(t, "/ConfigMap:/a", "/Secret:/a", "apps/Deployment:edge/b", "/Namespace:/c")
	first := marker(t, objs).GetName()
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		same := slices.Clone(objs)
		same[0] = testobj.Patch(t, same[0], "metadata: {namespace: prod}", fmt.Sprintf("data: {n: x%d}", random.Int()))
		same[2] = testobj.Patch(t, same[2], "apiVersion: apps/v2")
		same = append(same, testobj.Named(t, "batch/Job:/hook", testobj.Annotated("argocd.argoproj.io/hook: Sync")))
		random.Shuffle(len(same), func(i, j int) { same[i], same[j] = same[j], same[i] })
		if got := marker(t, same).GetName(); got != first {
			t.Fatalf("the same set gives %s and %s", first, got)
		}
	}
	for i := range objs {
		if marker(t, slices.Delete(slices.Clone(objs), i, i+1)).GetName() == first {
			t.Errorf("removing %s does not change the generation", objs[i].GetKind())
		}
	}
}

func TestMarkerComesBeforeEveryObject(t *testing.T) {
	early := testobj.Named(t, "/ConfigMap:/a", testobj.Annotated("argocd.argoproj.io/sync-wave: '-5'"))
	if wave := marker(t, objects{early}).GetAnnotations()["argocd.argoproj.io/sync-wave"]; wave != "-6" {
		t.Errorf("want wave -6, got %q", wave)
	}
}

func TestGenerateStampsCopiesAndIsIdempotent(t *testing.T) {
	objs := named(t, "/ConfigMap:/a")
	once := generate(t, objs, options(t, "id=one"))
	if objs[0].GetAnnotations() != nil || once[0].GetAnnotations()["argocd-steward/inventory"] != "one" {
		t.Errorf("the input is now %v, and the output %v", objs[0], once[0])
	}
	if delta := cmp.Diff(once, generate(t, once, options(t, "id=one"))); delta != "" {
		t.Error(delta)
	}
}

func TestLargeAppWithAnOddNameFitsTheLimits(t *testing.T) {
	var objs objects
	for i := range 3000 {
		objs = append(objs, testobj.Named(t, fmt.Sprintf("/ConfigMap:/%s-%d", strings.Repeat("x", 100), i)))
	}
	opts := options(t)
	opts.App = "team-a_" + strings.Repeat("Shop.", 40)
	added := generate(t, objs, opts)[len(objs):]
	for _, obj := range added {
		// Client-side apply stores the object again beside its own annotations.
		encoded, err := obj.MarshalJSON()
		if err != nil || 2*len(encoded) > 256<<10 || len(validation.IsDNS1123Label(obj.GetName())) > 0 {
			t.Errorf("%s %s has %d bytes: %v", obj.GetKind(), obj.GetName(), len(encoded), err)
		}
	}
	roles := slices.DeleteFunc(added, func(obj *unstructured.Unstructured) bool { return obj.GetKind() != "Role" })
	if stored := inventory.Decode(roles); len(stored) != 1 || len(stored[0].Objects) != len(objs) || len(stored[0].Pages) == 0 {
		t.Errorf("the inventory does not read back: %d generations", len(stored))
	}
}

func TestRefusals(t *testing.T) {
	onlyHook := objects{testobj.Named(t, "batch/Job:/x", testobj.Annotated("argocd.argoproj.io/hook: Sync"))}
	for _, empty := range []objects{nil, onlyHook} {
		if _, err := Generate(empty, options(t)); err == nil || !strings.Contains(err.Error(), "allowEmpty") {
			t.Errorf("an empty source: %v", err)
		}
		generate(t, empty, options(t, "allowEmpty=true"))
	}
	if _, err := Generate(named(t, "/ConfigMap:/a"), Options{App: "shop", Image: "i"}); err == nil || !strings.Contains(err.Error(), "jobNamespace") {
		t.Errorf("no namespace: %v", err)
	}
	for name, value := range map[string]string{"Prune": "off", "prune": "false", "allowEmpty": "yes", "id": "A B", "ownerReferences": ""} {
		if err := new(Params).Set(name, value); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s=%s: %v", name, value, err)
		}
	}
}

func TestStampNamesTheOneJobThatMayDelete(t *testing.T) {
	exported := objects{testobj.Named(t, "/ConfigMap:/a", testobj.Annotated("argocd-steward/inventory: other"))}
	for param, want := range map[string]string{"prune=on": "default", "jobNamespace=prod": "default", "jobNamespace=ops": "default.ops", "prune=off": ""} {
		if got := generate(t, exported, options(t, param))[0].GetAnnotations()[inventory.StampAnnotation]; got != want {
			t.Errorf("%s: want %q, got %q", param, want, got)
		}
	}
}
