package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "objects.yaml")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// userWith returns the flag for a user who has one rule, in a role of this kind.
func (a *app) userWith(name, roleKind, rule string) string {
	a.t.Helper()
	meta := fmt.Sprintf("metadata: {name: %s, namespace: %s}", name, a.namespace)
	const rbac = "apiVersion: rbac.authorization.k8s.io/v1"
	apply(a.t,
		"{apiVersion: v1, kind: ServiceAccount, "+meta+"}",
		fmt.Sprintf("{%s, kind: %s, %s, rules: [%s]}", rbac, roleKind, meta, rule),
		fmt.Sprintf("{%s, kind: %sBinding, %s, roleRef: {kind: %[2]s, name: %[4]s}, subjects: [{kind: ServiceAccount, name: %[4]s, namespace: %[5]s}]}",
			rbac, roleKind, meta, name, a.namespace))
	kubeconfig, err := cluster.KubeconfigFor(a.t.Context(), a.namespace, name)
	must(a.t, err)
	return " --kubeconfig " + kubeconfig
}

func TestDiffOfClusterAndSnapshotAgreeAndHideSecrets(t *testing.T) {
	t.Parallel()
	secret := func(password string) string {
		return "{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: " + password + "}}"
	}
	a := newApp(t, "preview", stock)
	a.commit(append(configMaps("same", "hidden", "plain"), secret("old-password"))...)
	a.sync(pruneOn)
	a.hide("cm/hidden")
	reader := a.userWith("reader", "ClusterRole", "{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}")
	a.steward("diff"+reader).exits(t, 0).wantActions(t)

	a.commit(append(configMaps("same", "new"), secret("new-password"))...)
	live := a.steward("diff"+reader).exits(t, 1)
	live.wantActions(t, "create new", "update db", "prune hidden", "prune plain")
	for _, format := range []string{"yaml", "json"} {
		snapshot := writeFile(t, kubectl(t, "get cm,secret -n preview -o", format))
		if got := a.steward("diff -n preview --live "+snapshot).exits(t, 1); got != live {
			t.Errorf("the cluster gives\n%v\nbut its snapshot in %s gives\n%v", live, format, got)
		}
	}
	text := steward(t, "diff --all --app preview", a.dir(0)).exits(t, 1)
	for _, value := range []string{"-password", "b2xkLXBhc3N3b3Jk", "bmV3LXBhc3N3b3Jk"} {
		if all := fmt.Sprint(live, text); strings.Contains(all, value) {
			t.Errorf("%q leaked in:\n%s", value, all)
		}
	}

	// What has no owner is Argo CD's to delete.
	a.steward("prune --yes").exits(t, 0)
	a.lacks("cm/hidden")
	a.has("cm/plain")
}

func TestKindsThatMayNotBeListedAreAWarning(t *testing.T) {
	t.Parallel()
	a := newApp(t, "limited", stock)
	a.commit(configMap("a"), configMap("b"), "{apiVersion: v1, kind: Secret, metadata: {name: unseen}}")
	a.sync(pruneOn)
	a.hide("cm/b", "secret/unseen")
	a.commit(configMap("a"))
	tenant := " -n limited" + a.userWith("tenant", "Role", "{apiGroups: [''], resources: [configmaps], verbs: [get, list, delete]}")

	unsure := a.steward("prune --yes"+tenant).exits(t, 0)
	unsure.wantActions(t, "keep b")
	wantContains(t, unsure.stdout, "--ignore-application")

	told := a.steward("prune --yes --ignore-application"+tenant).exits(t, 0)
	told.wantActions(t, "prune b")
	wantContains(t, told.stderr, "warning:", "forbidden", "secrets")
	a.lacks("cm/b")
	a.has("secret/unseen")

	// An object that may not be read is not thereby new.
	wantContains(t, steward(t, "diff"+tenant, writeFile(t, "{apiVersion: v1, kind: Secret, metadata: {name: unseen}}")).exits(t, 2).stderr, "Secret limited/unseen")
}

func TestGroupThatIsDownIsAWarning(t *testing.T) {
	a := newApp(t, "outage", stock)
	a.deploy("a", "b")
	a.commit(configMap("a"))
	apply(t, `{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.down.steward.test},
  spec: {group: down.steward.test, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: outage, name: nobody}}}`)
	t.Cleanup(func() { kubectl(t, "delete apiservice v1.down.steward.test") })
	eventually(t, func() string {
		if r := a.steward("prune"); !strings.Contains(r.stderr, "warning: the API group down.steward.test is down") {
			return "no warning in: " + r.stderr
		}
		return ""
	})
	a.steward("prune").exits(t, 1).wantActions(t, "prune b")
	wantContains(t, steward(t, "diff", writeFile(t, "{apiVersion: down.steward.test/v1, kind: Thing, metadata: {name: x}}")).exits(t, 2).stderr, "is down")
}

func TestPruneKeepsAllWhileArgoCDCannotRenderTheApp(t *testing.T) {
	t.Parallel()
	a := newApp(t, "unrendered", stock)
	a.deploy("a", "b")
	a.commit(configMap("a"), configMap("b"), "kind: [")
	a.is("Unknown")
	kept := steward(t, "prune --app unrendered --yes -o json", writeFile(t, configMap("a"))).exits(t, 0)
	kept.wantActions(t, "keep b")
	wantContains(t, kept.stdout, "has not been able to say")
}

func TestPruneWaitsForFinalizersAndNeverRemovesThem(t *testing.T) {
	t.Parallel()
	a := newApp(t, "stuck", stock)
	a.deploy("a", "b")
	kubectl(t, "patch -n stuck cm/b -p", `{"metadata": {"finalizers": ["steward.test/hold"]}}`)
	a.commit(configMap("a"))
	wantContains(t, a.steward("prune --yes --timeout 3s").exits(t, 2).stderr, "ConfigMap stuck/b: it is still terminating", "steward.test/hold")
	wantContains(t, a.steward("prune --yes").exits(t, 0).stdout, "already terminating")
}

func TestPruneAfterTheAppIsDeleted(t *testing.T) {
	t.Parallel()
	a := newApp(t, "deleted", withPlugin)
	a.commit(configMap("leaked"), configMap("wanted", "argocd.argoproj.io/sync-options: Delete=false"))
	a.sync(pruneOn)
	a.hide("cm/leaked", "cm/wanted")
	const command = "prune --app deleted --allow-empty --yes -o json"
	steward(t, command).exits(t, 0).wantActions(t, "keep leaked", "keep wanted")

	a.patch(`{"metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"]}}`)
	kubectl(t, "delete -n argocd application deleted")
	a.has("cm/leaked", "cm/wanted")
	a.hasGenerations(0)
	steward(t, command).exits(t, 0).wantActions(t, "prune leaked", "keep wanted")
	a.lacks("cm/leaked")
}

func TestBadInputPrintsOneMessageAndNoResult(t *testing.T) {
	t.Parallel()
	good, bad := writeFile(t, configMap("a")), writeFile(t, configMap("a")+"\n---\nkind: [\n")
	for command, want := range map[string]string{
		"diff " + bad: bad + ":3",
		"prune --yes --app a " + good + " " + bad:            bad + ":3",
		"prune --yes --app a " + good + " missing":           "missing: no such file",
		"diff --token wrong " + good:                         "cannot reach the cluster",
		"diff --server https://127.0.0.1:1 " + good:          "cannot reach the cluster at https://127.0.0.1:1",
		"prune --app a --server https://127.0.0.1:1 " + good: "cannot reach the cluster",
		"health pdb --server https://127.0.0.1:1":            "cannot reach the cluster",
		"health gadgets": `no resource type "gadgets"`,
	} {
		stderr := steward(t, command).exits(t, 2).stderr
		if !strings.Contains(stderr, want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%s: want one line with %q, got %q", command, want, stderr)
		}
	}
}

// The plugin has no cluster to ask, so it grants by a table of its own.
func TestGrantsMatchWhatTheAPIServerServes(t *testing.T) {
	t.Parallel()
	lists, err := cluster.Client.Discovery().ServerPreferredResources()
	must(t, err)
	var manifests, want []string
	for _, list := range lists {
		gv, err := schema.ParseGroupVersion(list.GroupVersion)
		must(t, err)
		builtin := !strings.Contains(gv.Group, ".") || strings.HasSuffix(gv.Group, ".k8s.io")
		for _, r := range list.APIResources {
			if builtin && slices.Contains(r.Verbs, "delete") && r.Kind != "CustomResourceDefinition" {
				manifests = append(manifests, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {name: x}}", gv, r.Kind))
				want = append(want, fmt.Sprint(gv.Group, "/", r.Name, " namespaced=", r.Namespaced))
			}
		}
	}
	var got []string
	rendered := steward(t, "generate --app a -n a --param allowDataLoss=true", writeFile(t, strings.Join(manifests, "\n---\n"))).exits(t, 0)
	for doc := range strings.SplitSeq(rendered.stdout, "---\n") {
		var role rbacv1.Role
		must(t, yaml.Unmarshal([]byte(doc), &role))
		for _, rule := range role.Rules {
			if slices.Contains(rule.ResourceNames, "x") {
				got = append(got, fmt.Sprint(rule.APIGroups[0], "/", rule.Resources[0], " namespaced=", role.Kind == "Role"))
			}
		}
	}
	slices.Sort(got)
	if slices.Sort(want); len(want) < 50 || !slices.Equal(got, want) {
		t.Errorf("want grants on\n%q\ngot\n%q", want, got)
	}
}
