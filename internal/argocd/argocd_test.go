package argocd

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/internal/testobj"
)

func TestFindApplication(t *testing.T) {
	var apps []*unstructured.Unstructured
	for location, status := range map[string]string{
		"argocd/shop":   "resources: [{kind: ConfigMap, namespace: prod, name: a}, {kind: ConfigMap, name: old, requiresPruning: true}]",
		"team-a/shop":   "controllerNamespace: argocd",
		"gitops/blog":   "controllerNamespace: gitops",
		"team-a/tenant": "controllerNamespace: argocd",
		"east/twice":    "",
		"west/twice":    "",
	} {
		apps = append(apps, testobj.Named(t, "argoproj.io/Application:"+location, "status: {"+status+"}"))
	}
	for instance, want := range map[string]string{
		"shop":        "argocd [ConfigMap prod/a] <nil>",
		"team-a_shop": "team-a [] <nil>",
		"blog":        "gitops [] <nil>",
		"tenant":      "none [] <nil>",
		"team-b_shop": "none [] <nil>",
		"twice":       "choose with --argocd-namespace",
	} {
		app, err := FindApplication(t.Context(), cluster.SnapshotOf(apps), "argocd", instance)
		if !app.Exists() {
			app.Key.Namespace = "none"
		}
		if got := fmt.Sprintln(app.Key.Namespace, app.Resources, err); !strings.Contains(got, want) {
			t.Errorf("%s: want %q, got %q", instance, want, got)
		}
	}
}

func TestTrackingOfAHomeRole(t *testing.T) {
	const id = "rbac.authorization.k8s.io/Role:prod/home"
	for marks, want := range map[string]string{
		"annotations: {argocd.argoproj.io/tracking-id: 'shop:" + id + "', argocd.argoproj.io/installation-id: east}": "InstallationID:east",
		"annotations: {argocd.argoproj.io/tracking-id: 'blog:" + id + "'}":                                           "is tracked as blog",
		"labels: {example.com/app: shop}": "Method:label LabelKey:example.com/app",
		"labels: {one: shop, two: shop}":  "does not show",
		"labels: {}":                      "does not show",
	} {
		tracking, err := TrackingOf(testobj.Named(t, id, "metadata: {"+marks+"}"), "shop")
		if got := fmt.Sprintf("%+v %v", tracking, err); !strings.Contains(got, want) {
			t.Errorf("%s: want %q, got %q", marks, want, got)
		}
	}
}
