package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// The cases in docs/pruning.md, and the plugin's parameters.

func TestPruneOffDefersSeveralGenerations(t *testing.T) {
	t.Parallel()
	a := newApp(t, "deferred", withPlugin)
	a.deploy("a", "b", "c", "d")
	for _, names := range [][]string{{"b", "c", "d"}, {"c", "d"}, {"d"}} {
		a.commit(configMaps(names...)...)
		a.sync(pruneOff)
	}
	a.has("cm/a", "cm/b", "cm/c", "cm/d")
	a.is("OutOfSync")
	a.hasGenerations(4)
	// A preview says what a sync with prune on would do, but the command waits for it.
	a.steward("diff").exits(t, 1).wantActions(t, "prune a", "prune b", "prune c")
	a.steward("prune --yes").exits(t, 0).wantActions(t, "keep a", "keep b", "keep c")

	a.commit(configMaps("b", "d")...)
	a.sync(pruneOn)
	a.lacks("cm/a", "cm/c")
	a.has("cm/b", "cm/d")
	a.is("Synced")
	a.hasGenerations(1)
}

func TestAddingWithPruneOffEndsSynced(t *testing.T) {
	t.Parallel()
	a := newApp(t, "growing", withPlugin)
	a.deploy("a")
	a.commit(configMaps("a", "b")...)
	a.sync(pruneOff)
	a.is("Synced")
	a.hasGenerations(1)
	a.has("cm/a", "cm/b")
}

func TestAutomatedSyncPrunes(t *testing.T) {
	t.Parallel()
	a := newApp(t, "automated", withPlugin)
	a.deploy("a", "b")
	a.syncPolicy = "automated: {prune: true, selfHeal: true}, syncOptions: [PruneLast=true]"
	a.commit(configMap("a"))
	eventually(t, func() string { return strings.Join(a.existing([]string{"cm/b"}), "") })
	a.is("Synced")
	a.hasGenerations(1)
	a.has("cm/a")
}

func TestSyncThatFailsHalfWayAllowsNothing(t *testing.T) {
	t.Parallel()
	a := newApp(t, "half-way", withPlugin)
	a.deploy("a", "b")
	a.commit(configMap("a"), "{apiVersion: v1, kind: Service, metadata: {name: no-ports, annotations: {argocd.argoproj.io/sync-wave: '1'}}}")
	a.syncFails()
	a.commit(configMap("a"))
	a.sync(pruneOff)
	a.has("cm/a", "cm/b")
}

func TestSelectiveSyncLeavesTheDeleteToTheNextFullOne(t *testing.T) {
	t.Parallel()
	a := newApp(t, "selective", withPlugin)
	a.deploy("a", "b")
	marker := a.bookkeeping("configmaps")[0]
	a.commit(configMap("a"))
	a.syncEnds("Succeeded", fmt.Sprintf(`{"prune": true, "resources": [{"kind": "ConfigMap", "name": %q}]}`, marker))
	a.lacks("cm/" + marker)
	a.has("cm/b")
	a.steward("prune").exits(t, 1).wantActions(t, "prune b")
	a.sync(pruneOff)
	a.lacks("cm/b")
}

func TestObjectsMoveBetweenSources(t *testing.T) {
	t.Parallel()
	for name, sources := range map[string][]string{
		"own-ids":   {withParams("id=one"), withParams("id=two")},
		"shared-id": {withPlugin, withPlugin},
		"two-jobs":  {withPlugin, withParams("jobNamespace=default")},
		"to-stock":  {withPlugin, stock},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := newApp(t, name, sources...)
			a.commitSources(configMaps("one", "moves", "leaves"), configMaps("two"))
			a.sync(pruneOn)
			a.hide("cm/one", "cm/two", "cm/moves", "cm/leaves")
			// Given one source of two, the command must not take the other's for leaks.
			a.steward("prune --yes").exits(t, 0).wantActions(t, "keep two")

			a.commitSources(configMaps("one"), configMaps("two", "moves"))
			a.sync(pruneOn)
			a.has("cm/one", "cm/two", "cm/moves")
			a.lacks("cm/leaves")
			a.is("Synced")
		})
	}
}

func TestRefusedDeleteFailsTheSyncAndIsTriedAgain(t *testing.T) {
	t.Parallel()
	a := newApp(t, "refused", withPlugin)
	a.deploy("a", "guarded", "free")
	apply(t, `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: refused}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [DELETE], resources: [configmaps], resourceNames: [guarded]}]
  validations: [{expression: "false", message: not on a Friday, reason: Forbidden}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: refused}
spec: {policyName: refused, validationActions: [Deny]}`)
	awaitPolicy := func(inForce bool) {
		eventually(t, func() string {
			if _, err := cluster.RunKubectl(t.Context(), "", "delete", "--dry-run=server", "-n", "refused", "cm/guarded"); (err != nil) != inForce {
				return "the policy has not changed"
			}
			return ""
		})
	}
	awaitPolicy(true)

	a.commit(configMap("a"))
	a.syncFails()
	wantContains(t, a.jobLog(), "deleting ConfigMap refused/guarded", "not on a Friday")
	a.lacks("cm/free")
	a.hasGenerations(2)
	wantContains(t, a.steward("prune --yes").exits(t, 2).stderr, "not on a Friday")

	kubectl(t, "delete validatingadmissionpolicybinding refused")
	awaitPolicy(false)
	a.sync(pruneOff)
	a.lacks("cm/guarded")
	a.hasGenerations(1)
}

func TestLostGrantKeepsAndTheSyncGoesOn(t *testing.T) {
	t.Parallel()
	a := newApp(t, "lost-grant", withPlugin)
	a.deploy("a", "b")
	kubectl(t, "delete -n lost-grant role,rolebinding", a.bookkeeping("configmaps")[0]+"-g1")
	a.commit(configMap("a"))
	a.sync(pruneOn)
	a.has("cm/b")
	wantContains(t, a.jobLog(), "warning: kept ConfigMap lost-grant/b: the Job has no grant")
	a.hasGenerations(1)
	a.steward("prune --yes").exits(t, 0).wantActions(t, "prune b")
}

func TestReportModeOnlyLogs(t *testing.T) {
	t.Parallel()
	a := newApp(t, "report", withParams("prune=report"))
	a.deploy("a", "b")
	a.commit(configMap("a"))
	a.sync(pruneOn)
	a.has("cm/b")
	wantContains(t, a.jobLog(), "would delete ConfigMap report/b")
	a.hasGenerations(2)

	// That generation was never granted a delete.
	a.sources = []string{withPlugin}
	a.commit(configMap("a"))
	a.sync(pruneOn)
	a.has("cm/b")
	wantContains(t, a.jobLog(), "warning: kept ConfigMap report/b: the Job has no grant")
}

func TestDataLossNeedsItsOptIn(t *testing.T) {
	t.Parallel()
	a := newApp(t, "data", withPlugin)
	volume := `{apiVersion: v1, kind: PersistentVolume, metadata: {name: data}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce], hostPath: {path: /data}}}`
	a.commit(configMap("a"), volume)
	a.sync(pruneOn)
	a.hide("pv/data")
	a.commit(configMap("a"))
	a.sync(pruneOn)
	a.steward("prune --yes").exits(t, 0).wantActions(t, "keep data")
	a.has("pv/data")
	wantContains(t, a.jobLog(), "kept PersistentVolume data", "allowDataLoss")

	a.sources = []string{withParams("allowDataLoss=true")}
	a.commit(configMap("a"))
	a.sync(pruneOn)
	a.lacks("pv/data")
	a.hasGenerations(1)
}

func TestEmptyRenderFailsUnlessAllowed(t *testing.T) {
	t.Parallel()
	a := newApp(t, "emptied", withPlugin)
	a.deploy("a")
	a.commit()
	wantContains(t, fmt.Sprint(a.get().Status.Conditions), "the source has no objects")

	a.sources = []string{withParams("allowEmpty=true")}
	a.commit()
	a.sync(pruneOn)
	a.lacks("cm/a")
}

func TestJobNamespaceAndCustomKinds(t *testing.T) {
	t.Parallel()
	apply(t, crd("jobs.steward.test", "Mouse", "mice"), "{apiVersion: v1, kind: Namespace, metadata: {name: elsewhere}}")
	must(t, cluster.AwaitServed(t.Context(), "jobs.steward.test/v1", "mice"))
	a := newApp(t, "custom", withParams("jobNamespace=elsewhere"))
	a.commit(configMap("a"), "{apiVersion: jobs.steward.test/v1, kind: Mouse, metadata: {name: m}}")
	a.sync(pruneOn)
	a.hide("mice/m")
	a.commit(configMap("a"))
	a.sync(pruneOn)
	a.lacks("mice/m")
	a.hasGenerations(1)
	wantContains(t, cluster.JobLog("elsewhere", a.bookkeeping("jobs")[0]), "deleted Mouse.jobs.steward.test custom/m")
}

func TestInventoryOfSeveralPages(t *testing.T) {
	// Long names fill the pages with few objects.
	names := make([]string, 300)
	for i := range names {
		names[i] = fmt.Sprintf("%03d-%s", i, strings.Repeat("x", 245))
	}
	a := newApp(t, "paged", withPlugin)
	a.commit(configMaps(names...)...)
	a.sync(pruneOn)
	wantContains(t, strings.Join(a.bookkeeping("roles"), " "), "-p2", "-g2")
	a.hide("cm/"+names[0], "cm/"+names[150], "cm/"+names[299])
	a.steward("diff").exits(t, 0)

	a.commit(configMap(names[150]))
	a.sync(pruneOn)
	a.lacks("cm/"+names[0], "cm/"+names[299])
	a.has("cm/" + names[150])
	a.hasGenerations(1)
}

func TestOtherWaysOfTracking(t *testing.T) {
	for name, settings := range map[string]string{
		"by-label":     `"application.resourceTrackingMethod": "label"`,
		"by-own-label": `"application.resourceTrackingMethod": "label", "application.instanceLabelKey": "example.com/app"`,
		"by-both":      `"application.resourceTrackingMethod": "annotation+label", "installationID": "east"`,
	} {
		t.Run(name, func(t *testing.T) {
			configure(t, `{"data": {`+settings+`}}`)
			a := newApp(t, name, stock)
			a.deploy("a", "b", "old-leak")
			labels := kubectl(t, "get cm/a -o jsonpath={.metadata.labels} -n", name)
			apply(t, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: child, namespace: %s, labels: %s}}", name, labels))
			a.hide("cm/child")
			a.steward("diff").exits(t, 0).wantActions(t)

			a.sources = []string{withPlugin}
			a.deploy("a", "b")
			a.commit(configMap("a"))
			a.sync(pruneOn)
			a.lacks("cm/b")
			a.has("cm/old-leak") // it is in no inventory
			a.steward("prune --yes").exits(t, 0).wantActions(t, "prune old-leak")
			a.lacks("cm/old-leak")
			a.has("cm/a", "cm/child")
		})
	}
}

func crd(group, kind, plural string) string {
	return fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[3]s.%[1]s}
spec:
  group: %[1]s
  scope: Namespaced
  names: {kind: %[2]s, plural: %[3]s}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]`,
		group, kind, plural)
}

func TestServerSideApplyInANewNamespace(t *testing.T) {
	t.Parallel()
	workload := func(annotation string) []string {
		return []string{
			`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, annotations: {` + annotation + `}}, spec: {selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web, ports: [{containerPort: 80}], resources: {limits: {cpu: "0.5"}}}]}}}}`,
			`{apiVersion: v1, kind: Service, metadata: {name: web, annotations: {` + annotation + `}}, spec: {ports: [{port: 80}]}}`,
		}
	}
	a := newAppIn(t, "server-side", "server-side", withPlugin)
	sync := func(manifests ...string) {
		a.commit(manifests...)
		a.syncEnds("Succeeded", `{"prune": true, "syncOptions": ["ServerSideApply=true", "CreateNamespace=true"]}`)
		a.steward("diff").exits(t, 0)
	}
	sync(append(workload(""), configMap("b"))...)
	a.hide("cm/b")
	sync(workload("argocd.argoproj.io/sync-options: ServerSideApply=true")...)
	a.lacks("cm/b")
	a.hasGenerations(1)
}
