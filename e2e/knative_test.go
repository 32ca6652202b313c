package e2e

import (
	"fmt"
	"strings"
	"testing"
)

var knativeWebhooks = []string{
	"mutatingwebhookconfiguration/webhook.serving.knative.dev",
	"validatingwebhookconfiguration/validation.webhook.serving.knative.dev",
	"validatingwebhookconfiguration/config.webhook.serving.knative.dev",
}

func knativeManifests(t *testing.T) []string {
	t.Helper()
	manifests := upstream(t, "knative-serving/defaulting.yaml", "knative-serving/resource-validation.yaml", "knative-serving/configmap-validation.yaml")
	t.Cleanup(func() { kubectl(t, "delete --ignore-not-found", knativeWebhooks...) })
	return manifests
}

func TestStockArgoCDLeaksKnativeWebhooksAndPruneClearsThem(t *testing.T) {
	a := newApp(t, "control", stock)
	a.commit(append(knativeManifests(t), configMap("stays"), configMap("unowned"))...)
	a.sync(pruneOn)
	a.hide(knativeWebhooks...)

	a.commit(configMap("stays"))
	a.sync(pruneOn)
	a.is("Synced")
	a.lacks("cm/unowned") // so Argo CD did prune
	a.has(knativeWebhooks...)

	leaks := []string{"prune webhook.serving.knative.dev", "prune validation.webhook.serving.knative.dev", "prune config.webhook.serving.knative.dev"}
	for _, preview := range []string{"diff", "prune"} {
		result := a.steward(preview).exits(t, 1)
		result.wantActions(t, leaks...)
		for _, e := range result.entries(t) {
			if e.Leaked != (e.Action == "prune") {
				t.Errorf("%s: wrong leaked flag on %+v", preview, e)
			}
		}
	}
	for _, source := range []string{"", t.TempDir(), "-"} {
		wantContains(t, steward(t, "prune --yes --app control "+source).exits(t, 2).stderr, "the source is empty")
	}
	a.has(knativeWebhooks...)

	a.steward("prune --yes").exits(t, 0).wantActions(t, leaks...)
	a.lacks(knativeWebhooks...)
	a.has("cm/stays", "namespace/control")
	a.steward("prune").exits(t, 0).wantActions(t)
}

func TestPluginPrunesKnativeWebhooksAndNothingElse(t *testing.T) {
	for _, controller := range []bool{false, true} {
		t.Run(fmt.Sprint("controller=", controller), func(t *testing.T) {
			a := newApp(t, fmt.Sprint("knative-", controller), withPlugin)
			kept := configMap("no-prune", "argocd.argoproj.io/sync-options: Prune=false")
			a.commit(append(knativeManifests(t), append(configMaps("stays", "controlled", "moved"), kept)...)...)
			a.sync(pruneOn)
			a.is("Synced")
			a.adopt("namespace/"+a.namespace, controller, knativeWebhooks...)
			a.adopt("cm/stays", true, "cm/controlled")
			a.hide("cm/moved", "cm/no-prune")

			// The child has every annotation of an object that leaves Git, and an owner.
			copied := kubectl(t, "get -o jsonpath={.metadata.annotations}", knativeWebhooks[0])
			apply(t, fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: child, namespace: %s, annotations: %s}}", a.namespace, copied))
			a.hide("cm/child")
			other := newAppIn(t, a.name+"-other", a.namespace, withPlugin)
			other.commit(configMap("moved"))
			other.sync(pruneOn)
			survivors := []string{"namespace/" + a.namespace, "cm/stays", "cm/controlled", "cm/moved", "cm/no-prune", "cm/child"}

			a.commit(configMap("stays"), kept)
			a.is("OutOfSync")
			a.sync(pruneOff)
			a.has(append(survivors, knativeWebhooks...)...)
			a.is("OutOfSync")
			a.hasGenerations(2)
			wantJobConfined(t, a)

			a.sync(pruneOn)
			a.lacks(knativeWebhooks...)
			a.has(survivors...)
			a.is("Synced")
			a.hasGenerations(1)
			wantContains(t, a.jobLog(),
				"deleted MutatingWebhookConfiguration.admissionregistration.k8s.io webhook.serving.knative.dev: Argo CD would leak it",
				"/controlled: left behind: it is controlled by ConfigMap/stays",
				`/moved: it belongs to the app "`+other.name)

			// A keep that can be lifted holds its generation until it is.
			a.commit(configMap("stays"))
			a.sync(pruneOn)
			a.has(survivors...)
			a.is("Synced")
			a.hasGenerations(2)
			wantContains(t, a.jobLog(), "/no-prune: it is marked Prune=false")
			kubectl(t, "annotate cm/no-prune argocd.argoproj.io/sync-options- -n", a.namespace)
			a.sync(pruneOn)
			a.lacks("cm/no-prune")
			a.hasGenerations(1)
		})
	}
}

// wantJobConfined tries deletes, as dry runs, with the Job's own token.
func wantJobConfined(t *testing.T, a *app) {
	t.Helper()
	const outsider = "validatingwebhookconfiguration/outsider"
	apply(t, "{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: outsider}}")
	kubeconfig, err := cluster.KubeconfigFor(t.Context(), a.namespace, a.bookkeeping("serviceaccounts")[0])
	must(t, err)
	for object, allowed := range map[string]bool{
		knativeWebhooks[0]: true, "cm/stays": true,
		outsider: false, "cm/child": false, "secret/stays": false, "namespace/" + a.namespace: false,
	} {
		out, err := cluster.RunKubectl(t.Context(), "", "delete", "--dry-run=server", "--kubeconfig", kubeconfig, "-n", a.namespace, object)
		if allowed != (err == nil) || !allowed && !strings.Contains(out, "Forbidden") {
			t.Errorf("deleting %s with the Job's token: want allowed=%t, got %s", object, allowed, out)
		}
	}
}
