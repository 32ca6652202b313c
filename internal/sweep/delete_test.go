package sweep

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdsteward/argocd-steward/internal/survey"
	"github.com/argocdsteward/argocd-steward/internal/testobj"
	"github.com/argocdsteward/argocd-steward/object"
	"github.com/argocdsteward/argocd-steward/prune"
)

var errConflict = apierrors.NewConflict(schema.GroupResource{}, "", errors.New("changed"))

// racing lets a test choose what happens between a verdict and its delete. What
// an API server does with a delete is for the cluster tests to show.
type racing struct {
	Cluster
	mu      sync.Mutex
	objects map[string]*unstructured.Unstructured
	// meanwhile may change the objects, or refuse the delete.
	meanwhile func(name string) error
	deleted   []string
}

func (r *racing) Get(_ context.Context, key object.Key, _ string) (*unstructured.Unstructured, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if obj := r.objects[key.Name]; obj != nil {
		return obj, nil
	}
	return nil, apierrors.NewNotFound(schema.GroupResource{}, key.Name)
}

func (r *racing) Delete(_ context.Context, obj *unstructured.Unstructured, propagation metav1.DeletionPropagation) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	name := obj.GetName()
	if err := r.meanwhile(name); err != nil {
		return err
	}
	if r.objects[name] != obj {
		return errConflict
	}
	delete(r.objects, name)
	r.deleted = append(r.deleted, name+" "+string(propagation))
	return nil
}

// sweep judges and deletes a ConfigMap for each patch, named by its key.
func (r *racing) sweep(t *testing.T, patches map[string]string) ([]survey.Finding, error) {
	t.Helper()
	r.objects = map[string]*unstructured.Unstructured{}
	judge := survey.NewJudge(r, prune.Policy{Tracking: object.Tracking{App: "shop"}}, nil, nil)
	var findings []survey.Finding
	for name, patch := range patches {
		r.objects[name] = testobj.Tracked(t, "/ConfigMap:prod/"+name, testobj.Owned, "metadata: {uid: first, resourceVersion: '1'}", patch)
		finding, err := judge.Examine(t.Context(), object.KeyOf(r.objects[name]))
		if err != nil {
			t.Fatal(err)
		}
		findings = append(findings, finding)
	}
	return findings, Deleter{Cluster: r, Judge: judge, Timeout: time.Minute, Accepted: func(object.Key) {}}.Delete(t.Context(), findings)
}

func TestObjectThatChangesIsJudgedAgain(t *testing.T) {
	for change, keptFor := range map[string]string{
		"data: {harmless: change}":                                        "",
		testobj.Controlled:                                                "controlled by",
		"metadata: {ownerReferences: null}":                               "no owner",
		"metadata: {annotations: null}":                                   "no tracking id",
		"metadata: {uid: second}":                                         "created anew",
		testobj.Annotated("argocd.argoproj.io/sync-options: Prune=false"): "Prune=false",
	} {
		r := &racing{}
		r.meanwhile = func(name string) error {
			if r.objects[name].GetResourceVersion() == "1" {
				r.objects[name] = testobj.Patch(t, r.objects[name], change, "metadata: {resourceVersion: '2'}")
			}
			return nil
		}
		findings, err := r.sweep(t, map[string]string{"x": ""})
		gone := keptFor == ""
		if f := findings[0]; err != nil || f.Deleted != gone || (len(r.deleted) == 1) != gone || !strings.Contains(f.Reason, keptFor) {
			t.Errorf("after %s: deleted %q, %+v, %v", change, r.deleted, f.Verdict, err)
		}
	}
}

func TestOnlyLeaksGoAndTheHighestWaveFirst(t *testing.T) {
	wave := func(n int) string { return testobj.Annotated(fmt.Sprintf("argocd.argoproj.io/sync-wave: '%d'", n)) }
	r := &racing{meanwhile: func(string) error { return nil }}
	_, err := r.sweep(t, map[string]string{
		"early": wave(-1), "usual": "", "late": wave(10),
		"unowned": "metadata: {ownerReferences: null}", "controlled": testobj.Controlled, "foreign": "metadata: {annotations: null}",
	})
	if got := strings.Join(r.deleted, ", "); err != nil || got != "late Foreground, usual Foreground, early Foreground" {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestRefusalUnderAnyCodeStopsLaterWaves(t *testing.T) {
	for _, refusal := range []error{errConflict, apierrors.NewNotFound(schema.GroupResource{}, "x"), apierrors.NewBadRequest("policy")} {
		r := &racing{meanwhile: func(name string) error { return map[string]error{"refused": refusal}[name] }}
		_, err := r.sweep(t, map[string]string{"refused": "", "beside": "", "earlier": testobj.Annotated("argocd.argoproj.io/sync-wave: '-1'")})
		if !errors.Is(err, refusal) || !strings.Contains(err.Error(), "prod/refused") || fmt.Sprint(r.deleted) != "[beside Foreground]" {
			t.Errorf("%v: deleted %q, %v", refusal, r.deleted, err)
		}
	}
}
