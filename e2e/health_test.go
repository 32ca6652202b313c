package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argocdsteward/argocd-steward/e2e/testcluster"
)

func budget(name string, minAvailable int, selector string) string {
	return fmt.Sprintf("{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: %s}, spec: {minAvailable: %d, selector: {matchLabels: {%s}}}}",
		name, minAvailable, selector)
}

func pod(name, labels string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: %s, namespace: budgets, labels: {%s}}, spec: {containers: [{name: main, image: none}]}}",
		name, labels)
}

// argoCDJudges waits for Argo CD's verdict on one of the app's objects.
func (a *app) argoCDJudges(name, status, inMessage string) (message string) {
	a.t.Helper()
	eventually(a.t, func() string {
		resources := a.refresh().Status.Resources
		for _, r := range resources {
			if message = r.Health.Message; r.Name == name && r.Health.Status == status && strings.Contains(message, inMessage) {
				return ""
			}
		}
		return fmt.Sprintf("want %s to be %s with %q, got %+v", name, status, inMessage, resources)
	})
	return message
}

func TestArgoCDAndHealthAgreeOnBudgets(t *testing.T) {
	const manager, sick = "longhorn.io/component: instance-manager", "app: web, " + testcluster.NeverReadyLabel + ": 'true'"
	kubectl(t, "create namespace budgets")
	kubectl(t, "wait -n budgets --for=create serviceaccount/default")
	apply(t, pod("manager", manager), pod("web-0", sick), pod("web-1", sick))
	a := newAppIn(t, "budgets", "budgets", stock)
	a.commit(budget("instance-manager-0a1b", 1, manager), budget("web", 2, "app: web"))
	a.sync(pruneOn)
	kubectl(t, "wait -n budgets pdb/instance-manager-0a1b --for=jsonpath={.status.currentHealthy}=1")
	kubectl(t, "wait -n budgets pdb/web --for=jsonpath={.status.expectedPods}=2")
	a.argoCDJudges("web", "Healthy", "")

	configure(t, steward(t, "health export").exits(t, 0).stdout)
	for _, want := range []struct {
		name, status, message string
		code                  int
	}{
		{"instance-manager-0a1b", "Healthy", "1 of 1 required pods healthy; Longhorn", 0},
		{"web", "Progressing", "0 of 2", 1},
	} {
		message := a.argoCDJudges(want.name, want.status, want.message)
		got := steward(t, "health -n budgets -o json", "pdb/"+want.name).exits(t, want.code).entries(t)
		if len(got) != 1 || got[0].Status != want.status || got[0].Message != message {
			t.Errorf("Argo CD says %s: %s, but health says %+v", want.status, message, got)
		}
	}
	if got := a.refresh().Status.Health.Status; got != "Progressing" {
		t.Errorf("want the app Progressing, got %s", got)
	}
	wantContains(t, steward(t, "health --app budgets --wait --timeout 1s").exits(t, 1).stdout, "Progressing: 1 of 2 healthy")

	waiting := cluster.Command(t.Context(), cluster.Steward, "health", "pdb", "-n", "budgets", "--wait", "--timeout", patience.String())
	must(t, waiting.Start())
	apply(t, pod("web-2", "app: web"), pod("web-3", "app: web"))
	must(t, waiting.Wait())
	a.argoCDJudges("web", "Healthy", "2 of 2")
}
