package prune

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/internal/testobj"
	"github.com/argocdsteward/argocd-steward/object"
)

const (
	configMap = "/ConfigMap:prod/cfg"
	webhook   = "admissionregistration.k8s.io/ValidatingWebhookConfiguration:/hook"
	owned     = testobj.Owned
)

var shop = Policy{Tracking: object.Tracking{App: "shop"}}

func option(value string) string {
	return testobj.Annotated("argocd.argoproj.io/sync-options: '" + value + "'")
}

func trackedAs(id string) string {
	return testobj.Annotated("argocd.argoproj.io/tracking-id: " + id)
}

func want(t *testing.T, got Verdict, outcome Outcome, inReason string) {
	t.Helper()
	if got.Outcome != outcome || got.Reason == "" || !strings.Contains(got.Reason, inReason) {
		t.Errorf("want outcome %d with %q, got %+v", outcome, inReason, got)
	}
}

func TestTable(t *testing.T) {
	const namespaceControls = "metadata: {ownerReferences: [{apiVersion: v1, kind: Namespace, name: prod, uid: u, controller: true}]}"
	for _, test := range []struct {
		name, id string
		patches  []string
		outcome  Outcome
		reason   string
	}{
		{"non-controller owner", configMap, []string{owned}, BySteward, "Namespace/prod"},
		{"cluster-scoped", webhook, []string{owned}, BySteward, "would leak"},
		{"Namespace as controller of a cluster-scoped object", webhook, []string{namespaceControls}, BySteward, ""},
		{"Namespace as controller of a namespaced object", configMap, []string{namespaceControls}, Keep, "controlled by Namespace/prod"},
		{"Namespace of another group", webhook, []string{strings.Replace(namespaceControls, "v1", "example.com/v1", 1)}, Keep, "controlled"},
		{"controller", configMap, []string{testobj.Controlled}, Keep, "left behind: it is controlled by Operator/main"},
		{"controller among others", webhook, []string{strings.Replace(namespaceControls, "}]", "}, {kind: Op, name: x, uid: v, controller: true}]", 1)}, Keep, "Op/x"},
		{"no owner", configMap, nil, ByArgoCD, "no owner"},
		{"no owner, with data", "/PersistentVolume:/data", nil, ByArgoCD, "no owner"},

		{"untracked", configMap, []string{owned, trackedAs("null")}, NotOurs, "no tracking id"},
		{"malformed id", configMap, []string{owned, trackedAs("shop")}, NotOurs, "no tracking id"},
		{"another app", configMap, []string{owned, trackedAs("'shop2:/ConfigMap:prod/cfg'")}, NotOurs, `"shop2"`},
		{"copied id", configMap, []string{owned, trackedAs("'shop:apps/Deployment:prod/cfg'")}, NotOurs, "copy"},
		{"replicated to another namespace", configMap, []string{owned, "metadata: {namespace: edge}"}, NotOurs, "copy"},
		{"another installation", configMap, []string{owned, testobj.Annotated("argocd.argoproj.io/installation-id: west")}, NotOurs, "installation"},

		{"hook", configMap, []string{owned, testobj.Annotated("argocd.argoproj.io/hook: PreSync")}, Keep, "hook"},
		{"Helm hook", configMap, []string{owned, testobj.Annotated("helm.sh/hook: pre-install")}, Keep, "hook"},
		{"CRD", "apiextensions.k8s.io/CustomResourceDefinition:/a.b.c", []string{owned}, Keep, "CRD"},
		{"mirror pod", "/Pod:prod/etcd", []string{owned, testobj.Annotated("kubernetes.io/config.mirror: ''")}, Keep, "mirror"},
		{"terminating", configMap, []string{owned, "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}"}, Keep, "terminating"},
		{"Prune=false among options", configMap, []string{owned, option("Validate=false, Prune=false")}, Keep, "Prune=false"},
		{"Prune=false with no owner", configMap, []string{option("Prune=false")}, Keep, "Prune=false"},

		{"Endpoints", "/Endpoints:prod/web", nil, Keep, "Service/web"},
		{"token", "/Secret:prod/t", []string{owned, "type: kubernetes.io/service-account-token",
			testobj.Annotated("kubernetes.io/service-account.name: web, kubernetes.io/service-account.uid: u")}, Keep, "ServiceAccount/web"},
		{"OLM", "operators.coreos.com/ClusterServiceVersion:prod/x", []string{owned, testobj.Annotated("olm.operatorGroup: g")}, Keep, "OperatorGroup/g"},
	} {
		t.Run(test.name, func(t *testing.T) {
			want(t, Decide(Candidate{Object: testobj.Tracked(t, test.id, test.patches...)}, shop), test.outcome, test.reason)
		})
	}
}

func TestEachOccasionHonoursItsOwnMarks(t *testing.T) {
	for mark, occasion := range map[string]Occasion{
		option("Prune=false"): Sync, option("Prune=confirm"): Sync,
		option("Delete=false"): AppDeletion, option("Delete=confirm"): AppDeletion,
		testobj.Annotated("helm.sh/resource-policy: keep"): AppDeletion,
	} {
		for _, now := range []Occasion{Sync, AppDeletion, SyncOrAppDeletion} {
			got := Decide(Candidate{Object: testobj.Tracked(t, configMap, owned, mark)}, Policy{Tracking: shop.Tracking, Occasion: now})
			kept := now == occasion || now == SyncOrAppDeletion
			if (got.Outcome == Keep) != kept || got.Liftable != kept || !got.Leaked {
				t.Errorf("%s on occasion %d: want kept=%t, got %+v", mark, now, kept, got)
			}
		}
	}
}

func TestKeepIsLiftableOnlyIfLiftingItWouldDelete(t *testing.T) {
	for _, owner := range []string{testobj.Controlled, "{}"} {
		if got := Decide(Candidate{Object: testobj.Tracked(t, configMap, owner, option("Prune=false"))}, shop); got.Liftable {
			t.Errorf("%s: got %+v", owner, got)
		}
	}
}

func TestPolicyAndEvidence(t *testing.T) {
	obj := testobj.Tracked(t, configMap, owned, testobj.Annotated("argocd-steward/inventory: one"))
	want(t, Decide(Candidate{Object: obj}, Policy{}), NotOurs, "no app")
	want(t, Decide(Candidate{Object: obj, Held: "still listed"}, shop), Keep, "still listed")
	want(t, Decide(Candidate{Object: obj}, Policy{Tracking: shop.Tracking, SourceID: "one"}), BySteward, "")
	want(t, Decide(Candidate{Object: obj}, Policy{Tracking: shop.Tracking, SourceID: "two"}), NotOurs, "another source")
	want(t, Decide(Candidate{Object: obj}, Policy{Tracking: object.Tracking{App: "shop", InstallationID: "east"}}), NotOurs, "installation")
}

func TestLabelTrackingNeedsMoreThanTheLabel(t *testing.T) {
	const labelled = "metadata: {labels: {app.kubernetes.io/instance: shop}}"
	lastApplied := func(name string) string {
		return testobj.Annotated(`kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion": "v1", "kind": "ConfigMap", ` +
			`"metadata": {"name": "` + name + `", "namespace": "prod", "labels": {"app.kubernetes.io/instance": "shop"}}}'`)
	}
	managedBy := func(manager string) string { return "metadata: {managedFields: [{manager: " + manager + "}]}" }
	for _, test := range []struct {
		name        string
		patches     []string
		inventoried bool
		outcome     Outcome
	}{
		{"the label alone", []string{labelled}, false, NotOurs},
		{"in an inventory", []string{labelled}, true, BySteward},
		{"in an inventory, with no label", nil, true, NotOurs},
		{"in an inventory, now another app's", []string{strings.Replace(labelled, "shop", "blog", 1)}, true, NotOurs},
		{"with another app's tracking id", []string{labelled, trackedAs("'blog:/ConfigMap:prod/cfg'")}, true, NotOurs},
		{"applied by Argo CD", []string{labelled, lastApplied("cfg"), managedBy("argocd-controller")}, false, BySteward},
		{"applied server-side", []string{labelled, managedBy("argocd-controller")}, false, BySteward},
		{"in a snapshot with no managers", []string{labelled, lastApplied("cfg")}, false, BySteward},
		{"applied with kubectl", []string{labelled, lastApplied("cfg"), managedBy("kubectl-client-side-apply")}, false, NotOurs},
		{"with its parent's records", []string{labelled, lastApplied("parent"), managedBy("argocd-controller")}, false, NotOurs},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := Candidate{Object: testobj.Named(t, configMap, append(test.patches, owned)...), Inventoried: test.inventoried}
			want(t, Decide(c, Policy{Tracking: object.Tracking{App: "shop", Method: object.ByLabel}}), test.outcome, "")
		})
	}
}

func TestStatefulSetClaimsStayEvenWithTheOptIn(t *testing.T) {
	policy := Policy{Tracking: shop.Tracking, AllowDataLoss: true}
	c := Candidate{Object: testobj.Tracked(t, "/PersistentVolumeClaim:prod/data-db-0", owned)}
	want(t, Decide(c, policy), Keep, "cannot be listed")
	c.StatefulSetsKnown = true
	want(t, Decide(c, policy), BySteward, "")
	c.StatefulSets = []*unstructured.Unstructured{testobj.Named(t, "apps/StatefulSet:prod/db", "spec: {volumeClaimTemplates: [{metadata: {name: data}}]}")}
	want(t, Decide(c, policy), Keep, "StatefulSet/db")
}

func TestDataLoss(t *testing.T) {
	const bucket, namespacedBucket = "s3.aws.upbound.io/Bucket:/b", "s3.aws.m.upbound.io/Bucket:prod/b"
	for _, test := range []struct {
		id, fields string
		loses      bool
	}{
		{"/Namespace:/edge", "{}", true},
		{"/PersistentVolumeClaim:prod/data", "{}", true},
		{"/PersistentVolume:/data", "{}", true},
		{"longhorn.io/Volume:prod/v", "{}", true},
		{"postgresql.cnpg.io/Cluster:prod/db", "{}", true},
		{"example.com/Cluster:prod/db", "{}", false},
		{"apps/StatefulSet:prod/db", "{}", false},
		{"apps/StatefulSet:prod/db", "spec: {persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}", true},
		{"protection.crossplane.io/Usage:prod/u", "{}", true},
		{"example.com/Database:prod/claim", "spec: {compositeDeletePolicy: Background}", true},
		{"example.com/XDatabase:/composite", "spec: {crossplane: {}}", true},
		{bucket, "spec: {forProvider: {}}", true},
		{bucket, "metadata: {finalizers: [finalizer.managedresource.crossplane.io]}", true},
		{bucket, "spec: {forProvider: {}, deletionPolicy: Orphan}", false},
		{bucket, "spec: {forProvider: {}, deletionPolicy: Orphan, managementPolicies: ['*']}", false},
		{bucket, "spec: {forProvider: {}, deletionPolicy: Orphan, managementPolicies: [Observe, Delete]}", true},
		{bucket, "spec: {forProvider: {}, deletionPolicy: Delete, managementPolicies: [Observe]}", false},
		{bucket, "spec: {forProvider: {}, managementPolicies: []}", true},
		{bucket, "spec: {forProvider: {}, managementPolicy: ObserveDelete}", true},
		{bucket, "{spec: {forProvider: {}, deletionPolicy: Orphan}, metadata: {annotations: {crossplane.io/paused: 'true'}}}", true},
		{namespacedBucket, "spec: {forProvider: {}, deletionPolicy: Orphan}", true},
		{namespacedBucket, "spec: {forProvider: {}, managementPolicies: [Observe, Create, Update]}", false},
	} {
		t.Run(test.id+" "+test.fields, func(t *testing.T) {
			c := Candidate{Object: testobj.Tracked(t, test.id, owned, test.fields)}
			if got := Decide(c, shop); test.loses {
				want(t, got, Keep, "allowDataLoss")
			} else {
				want(t, got, BySteward, "")
			}
			want(t, Decide(c, Policy{Tracking: shop.Tracking, AllowDataLoss: true}), BySteward, "")
		})
	}
}
