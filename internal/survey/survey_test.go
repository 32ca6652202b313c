package survey

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdsteward/argocd-steward/diff"
	"github.com/argocdsteward/argocd-steward/internal/argocd"
	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/internal/testobj"
	"github.com/argocdsteward/argocd-steward/object"
	"github.com/argocdsteward/argocd-steward/plugin"
	"github.com/argocdsteward/argocd-steward/prune"
)

type objects = []*unstructured.Unstructured

var errForbidden = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))

// faulty is a snapshot whose reads fail, by "get Kind" or "list Kind".
type faulty struct {
	cluster.Reader
	faults map[string]error
	gets   atomic.Int32
}

func (f *faulty) Get(ctx context.Context, key object.Key, version string) (*unstructured.Unstructured, error) {
	f.gets.Add(1)
	if err := f.faults["get "+key.Kind]; err != nil {
		return nil, err
	}
	return f.Reader.Get(ctx, key, version)
}

func (f *faulty) List(ctx context.Context, q cluster.Query) (objects, error) {
	if err := f.faults["list "+q.Kind.Kind]; err != nil {
		return nil, err
	}
	return f.Reader.List(ctx, q)
}

func shop(t *testing.T, destination string, manifests ...string) App {
	t.Helper()
	app := App{Policy: prune.Policy{Tracking: object.Tracking{App: "shop"}}, Destination: destination, DefaultNamespace: "default"}
	for _, id := range manifests {
		app.Manifests = append(app.Manifests, testobj.Key(t, id))
	}
	return app
}

// fate describes what becomes of the object named x.
func fate(t *testing.T, app App, faults map[string]error, live ...*unstructured.Unstructured) string {
	t.Helper()
	left, err := FindLeftovers(t.Context(), &faulty{Reader: cluster.SnapshotOf(live), faults: faults}, app)
	if err != nil {
		return "error: " + err.Error()
	}
	for _, f := range left.Findings {
		if f.Key.Name == "x" {
			return fmt.Sprint(f.Resource().Action, ": ", f.Reason)
		}
	}
	return fmt.Sprint("unlisted ", left.Warnings)
}

func wantFate(t *testing.T, got, prefix, part string) {
	t.Helper()
	if !strings.HasPrefix(got, prefix) || !strings.Contains(got, part) {
		t.Errorf("want %s with %q, got %s", prefix, part, got)
	}
}

func TestChangedKeyIsNotARemoval(t *testing.T) {
	for _, test := range []struct{ name, live, manifest, destination, want string }{
		{"default namespace", "/ConfigMap:prod/x", "/ConfigMap:/x", "prod", "unlisted"},
		{"unknown namespace", "/ConfigMap:prod/x", "/ConfigMap:/x", "", "keep"},
		{"a namespace on what has none", "storage.k8s.io/StorageClass:/x", "storage.k8s.io/StorageClass:prod/x", "prod", "unlisted"},
		{"custom and cluster-scoped", "example.com/Widget:/x", "example.com/Widget:/x", "prod", "unlisted"},
		{"a group that is no longer served", "networking.k8s.io/Ingress:prod/x", "extensions/Ingress:/x", "prod", "keep"},
		{"really moved", "/ConfigMap:prod/x", "/ConfigMap:/x", "edge", "prune"},
		{"really another kind", "/ConfigMap:prod/x", "/Secret:/x", "prod", "prune"},
	} {
		t.Run(test.name, func(t *testing.T) {
			wantFate(t, fate(t, shop(t, test.destination, test.manifest), nil, testobj.Tracked(t, test.live, testobj.Owned)), test.want, "")
		})
	}
}

func TestOneObjectInTwoGroups(t *testing.T) {
	app := shop(t, "prod", "new.io/Route:/x")
	old := testobj.Tracked(t, "old.io/Route:prod/x", testobj.Owned, "metadata: {uid: same}")
	wantFate(t, fate(t, app, nil, old, testobj.Named(t, "new.io/Route:prod/x", "metadata: {uid: same}")), "keep", "another API group")
	wantFate(t, fate(t, app, nil, old, testobj.Named(t, "new.io/Route:prod/x", "metadata: {uid: other}")), "prune", "")
}

func TestWhatCannotBeReadIsNotDeleted(t *testing.T) {
	app, secret := shop(t, "prod"), testobj.Tracked(t, "/Secret:prod/x", testobj.Owned)
	wantFate(t, fate(t, app, map[string]error{"list Secret": errForbidden}, secret), "unlisted", "secrets")
	wantFate(t, fate(t, app, map[string]error{"list Secret": apierrors.NewInternalError(errors.New("webhook"))}, secret), "unlisted", "webhook")
	wantFate(t, fate(t, app, map[string]error{"get Secret": errForbidden}, secret), "keep", "cannot be read")
	wantFate(t, fate(t, app, map[string]error{"list Pod": errors.New("connection reset")}, secret), "error", "listing Pod")
}

func TestCrossCheck(t *testing.T) {
	out, err := plugin.Generate(objects{testobj.Tracked(t, "/Secret:prod/x", testobj.Owned)}, plugin.Options{App: "shop", Namespace: "prod", Image: "i"})
	if err != nil {
		t.Fatal(err)
	}
	synced, secret := out.Objects, out.Objects[0]
	markerPruned := slices.DeleteFunc(slices.Clone(synced), func(obj *unstructured.Unstructured) bool { return obj.GetKind() == "ConfigMap" })
	app := shop(t, "prod")
	wantFate(t, fate(t, app, nil, synced...), "prune", "")

	app.CrossCheck = &CrossCheck{}
	wantFate(t, fate(t, app, nil, synced...), "keep", "removes its marker")
	wantFate(t, fate(t, app, nil, markerPruned...), "prune", "")
	wantFate(t, fate(t, app, map[string]error{"get ConfigMap": errForbidden}, markerPruned...), "keep", "marker")
	wantFate(t, fate(t, app, map[string]error{"list Role": errForbidden}, markerPruned...), "keep", "cannot be listed")

	app.CrossCheck = &CrossCheck{Application: argocd.Application{Resources: []object.Key{object.KeyOf(secret)}}}
	wantFate(t, fate(t, app, nil, secret), "keep", "still lists it")
	app.CrossCheck = &CrossCheck{Err: errForbidden}
	wantFate(t, fate(t, app, nil, secret), "keep", "--ignore-application")
}

func TestCompareListsWhereItPaysAndMay(t *testing.T) {
	var desired objects
	for i := range 2 * mostGets {
		desired = append(desired, testobj.Named(t, fmt.Sprint("/ConfigMap:prod/c", i)))
	}
	live := append(slices.Clone(desired[1:]), testobj.Named(t, "/ConfigMap:prod/neighbour"))
	for gets, faults := range map[int32]map[string]error{0: nil, 2 * mostGets: {"list ConfigMap": errForbidden}} {
		reader := &faulty{Reader: cluster.SnapshotOf(live), faults: faults}
		resources, err := Compare(t.Context(), reader, desired, diff.Options{})
		summary := diff.NewResult(resources, nil).Summary
		if err != nil || summary != (diff.Summary{Create: 1, None: len(desired) - 1}) || reader.gets.Load() != gets {
			t.Errorf("want one create and %d gets, got %+v, %d gets, %v", gets, summary, reader.gets.Load(), err)
		}
	}
}
