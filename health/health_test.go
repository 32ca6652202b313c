package health

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/internal/testobj"
)

func wantVerdict(t *testing.T, config map[string]string, obj *unstructured.Unstructured, status Status, inMessage string) {
	t.Helper()
	checker, err := NewChecker(config)
	if err != nil {
		t.Fatal(err)
	}
	if got := checker.Check(obj); got.Status != status || !strings.Contains(got.Message, inMessage) {
		t.Errorf("want %q with %q, got %+v", status, inMessage, got)
	}
}

func TestOrderOfChecks(t *testing.T) {
	const suspend = `return {status = "Suspended", message = "%s"}`
	script := func(message string) string { return strings.Replace(suspend, "%s", message, 1) }
	volume := testobj.Named(t, "longhorn.io/Volume:prod/v")
	wildcard := "longhorn.io/*: {health.lua: '" + script("wildcard") + "'}"

	wantVerdict(t, map[string]string{combinedKey: wildcard, healthKeyPrefix + "longhorn.io_Volume": script("exact")}, volume, Suspended, "exact")
	wantVerdict(t, map[string]string{combinedKey: wildcard}, volume, Suspended, "wildcard")
	wantVerdict(t, nil, volume, Progressing, "Longhorn")
	wantVerdict(t, nil, testobj.Named(t, "cert-manager.io/Certificate:prod/c", "status: {conditions: [{type: Ready, status: 'False', message: expired}]}"), Degraded, "expired")
	wantVerdict(t, nil, testobj.Named(t, "s3.aws.upbound.io/Bucket:/b", "status: {conditions: [{type: Synced, status: 'False', message: denied}]}"), Degraded, "denied")
	wantVerdict(t, nil, testobj.Named(t, "apps/Deployment:prod/web", "spec: {paused: true}"), Suspended, "paused")
	wantVerdict(t, nil, testobj.Named(t, "/ConfigMap:prod/cfg"), "", "")
	wantVerdict(t, nil, testobj.Patch(t, volume, "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}"), Progressing, "Pending deletion")
}

func TestScriptsCannotReachTheMachineOrHang(t *testing.T) {
	for script, message := range map[string]string{
		`os.execute("true")`:         "attempt to call",
		`io.open("health.go")`:       "attempt to index",
		`require("io")`:              "not found",
		`dofile("health.go")`:        "attempt to call",
		`while true do end`:          "deadline",
		`return {`:                   "health.lua",
		`return "Healthy"`:           "not a table",
		`return {status = "Superb"}`: "invalid health status",
	} {
		config := map[string]string{healthKeyPrefix + "ConfigMap": script, openLibsKeyPrefix + "ConfigMap": "true"}
		wantVerdict(t, config, testobj.Named(t, "/ConfigMap:prod/cfg"), Unknown, message)
	}
}

// A script error blocks a sync, so ours must take whatever is in a field.
func TestOurScriptsNeverRaise(t *testing.T) {
	shapes := []string{
		"status: X", "spec: X", "metadata: X", "spec: {selector: X}", "spec: {selector: {matchLabels: X}}",
		"metadata: {name: X, labels: X, generation: X, ownerReferences: X}", "metadata: {ownerReferences: [X, {apiVersion: X}]}",
		"status: {conditions: X, state: X, robustness: X, cloneStatus: X}",
		"status: {conditions: [X, {type: DisruptionAllowed, reason: SyncFailed, message: X}, {type: NamesAccepted, status: 'False', message: X}]}",
		"status: {conditions: [{type: DisruptionAllowed}], currentHealthy: X, desiredHealthy: X, disruptionsAllowed: X, observedGeneration: X}",
	}
	for key, source := range Export() {
		prog, err := compile(script{source: source})
		if err != nil {
			t.Fatal(key, err)
		}
		for _, shape := range shapes {
			for _, junk := range []string{"null", "1", "text", "true", "[]", "[1]", "{a: 1}"} {
				fields := strings.ReplaceAll(shape, "X", junk)
				if got, err := prog.run(testobj.New(t, fields)); err != nil || got.Message == "" || got.Status == Unknown {
					t.Errorf("%s on %s: %+v, %v", key, fields, got, err)
				}
			}
		}
	}
}
