package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

const (
	stock      = ""
	withPlugin = "plugin: {name: argocd-steward}"

	pruneOff = false
	pruneOn  = true
)

// withParams is withPlugin with parameters, each as NAME=VALUE.
func withParams(params ...string) string {
	for i, param := range params {
		name, value, _ := strings.Cut(param, "=")
		params[i] = fmt.Sprintf("{name: %s, string: %q}", name, value)
	}
	return "plugin: {name: argocd-steward, parameters: [" + strings.Join(params, ", ") + "]}"
}

// app is an Application with a Git repository of its own.
type app struct {
	t               *testing.T
	name, namespace string
	repo            string
	// sources has, for each source, the YAML of its plugin field, or stock.
	sources []string
	// syncPolicy is the YAML of that field's entries.
	syncPolicy string
	// impatient refreshes the app during a sync. Argo CD does not track CRDs, so a
	// sync that waits for one would otherwise sleep until its periodic refresh.
	impatient bool
}

// newApp also creates a namespace of the app's name, which admits only pods of
// the restricted Pod Security level.
func newApp(t *testing.T, name string, sources ...string) *app {
	t.Helper()
	apply(t, "{apiVersion: v1, kind: Namespace, metadata: {name: "+name+", labels: {pod-security.kubernetes.io/enforce: restricted}}}")
	return newAppIn(t, name, name, sources...)
}

func newAppIn(t *testing.T, name, namespace string, sources ...string) *app {
	t.Helper()
	a := &app{t: t, name: name, namespace: namespace, repo: t.TempDir(), sources: sources}
	a.git("init", "-q")
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("the last Job of %s logged:\n%s", name, a.jobLog())
		}
		kubectl(t, "-n argocd delete application --ignore-not-found", name)
	})
	return a
}

func (a *app) git(args ...string) string {
	a.t.Helper()
	args = append([]string{"-C", a.repo, "-c", "user.name=test", "-c", "user.email=test@steward.test"}, args...)
	out, err := cluster.Command(a.t.Context(), "git", args...).CombinedOutput()
	if err != nil {
		a.t.Fatalf("git %s: %v: %s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// dir is the directory of a source, counted from 0.
func (a *app) dir(source int) string { return filepath.Join(a.repo, fmt.Sprint("source", source)) }

// commit makes manifests the whole of an app with one source.
func (a *app) commit(manifests ...string) {
	a.t.Helper()
	a.commitSources(manifests)
}

// commitSources returns once Argo CD has compared the app with the new commit.
func (a *app) commitSources(manifests ...[]string) {
	a.t.Helper()
	for i := range a.sources {
		must(a.t, os.MkdirAll(a.dir(i), 0o700))
		must(a.t, os.WriteFile(filepath.Join(a.dir(i), "app.yaml"), []byte("---\n"+strings.Join(manifests[i], "\n---\n")+"\n"), 0o600))
	}
	a.git("add", "-A")
	a.git("commit", "-q", "--allow-empty", "-m", "change")
	revision := a.git("rev-parse", "HEAD")

	var sources []string
	for i, plugin := range a.sources {
		sources = append(sources, fmt.Sprintf("{repoURL: 'file://%s', targetRevision: '%s', path: source%d, %s}", a.repo, revision, i, plugin))
	}
	apply(a.t, fmt.Sprintf(`
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, namespace: argocd}
spec:
  project: default
  destination: {server: "https://kubernetes.default.svc", namespace: %q}
  sources: [%s]
  syncPolicy: {%s}`, a.name, a.namespace, strings.Join(sources, ", "), a.syncPolicy))
	a.refresh()
}

// application is what the tests read of one.
type application struct {
	Metadata  metav1.ObjectMeta
	Operation *struct{}
	Status    struct {
		Sync, Health   struct{ Status string }
		OperationState struct{ Phase, Message string }
		Conditions     []struct{ Message string }
		Resources      []struct {
			Name   string
			Health struct{ Status, Message string }
		}
	}
}

func (a *app) path() string {
	return "/apis/argoproj.io/v1alpha1/namespaces/argocd/applications/" + a.name
}

func (a *app) get() (state application) {
	a.t.Helper()
	raw, err := cluster.Client.Discovery().RESTClient().Get().AbsPath(a.path()).DoRaw(a.t.Context())
	must(a.t, err)
	must(a.t, json.Unmarshal(raw, &state))
	return state
}

func (a *app) patch(patch string) {
	a.t.Helper()
	must(a.t, cluster.Client.Discovery().RESTClient().Patch(types.MergePatchType).AbsPath(a.path()).Body([]byte(patch)).Do(a.t.Context()).Error())
}

// refresh returns the app once Argo CD has compared it anew.
func (a *app) refresh() application {
	a.t.Helper()
	const annotation = "argocd.argoproj.io/refresh"
	a.patch(`{"metadata": {"annotations": {"` + annotation + `": "normal"}}}`)
	return a.await("a refresh", func(state application) bool { return state.Metadata.Annotations[annotation] == "" })
}

func (a *app) await(what string, done func(application) bool) (state application) {
	a.t.Helper()
	eventually(a.t, func() string {
		if state = a.get(); done(state) {
			return ""
		}
		return fmt.Sprintf("%s: waited in vain for %s: %+v", a.name, what, state.Status)
	})
	return state
}

// is waits for a sync status.
func (a *app) is(status string) {
	a.t.Helper()
	a.refresh()
	a.await(status, func(state application) bool { return state.Status.Sync.Status == status })
}

// syncEnds runs the sync that the JSON describes, which must end in phase.
func (a *app) syncEnds(phase, sync string) {
	a.t.Helper()
	// Without the null, the last sync's options would carry over.
	a.patch(`{"operation": {"sync": ` + sync + `}, "status": {"operationState": null}}`)
	ended := a.await("the end of a sync", func(state application) bool {
		if a.impatient && strings.Contains(state.Status.OperationState.Message, "CustomResourceDefinition") {
			a.refresh()
		}
		return state.Operation == nil && slices.Contains([]string{"Succeeded", "Failed", "Error"}, state.Status.OperationState.Phase)
	}).Status.OperationState
	if ended.Phase != phase {
		a.t.Fatalf("%s: want the sync to end as %s, got %s: %s", a.name, phase, ended.Phase, ended.Message)
	}
}

func (a *app) sync(prune bool) {
	a.t.Helper()
	a.syncEnds("Succeeded", fmt.Sprintf(`{"prune": %t}`, prune))
}

func (a *app) syncFails() {
	a.t.Helper()
	a.syncEnds("Failed", `{"prune": true}`)
}

// steward runs diff or prune on the app's first source.
func (a *app) steward(command string) result {
	a.t.Helper()
	return steward(a.t, command, a.dir(0), "--app", a.name, "-o", "json")
}
