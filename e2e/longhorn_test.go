package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestLonghornSyncsAndDiffsClean(t *testing.T) {
	install := upstream(t, "longhorn/longhorn.yaml")[0]
	// Argo CD's own check would fail the sync on a CRD that is being installed.
	configure(t, steward(t, "health export").exits(t, 0).stdout)
	// The namespace is one of the app's objects, and does not exist yet.
	a := newAppIn(t, "longhorn", "longhorn-system", withPlugin)
	a.commit(install)
	a.impatient = true
	a.sync(pruneOn)
	a.is("Synced")
	a.hasGenerations(1)

	clean := a.steward("diff").exits(t, 0)
	clean.wantActions(t)
	if got := len(clean.entries(t)); got != 51 || clean.stderr != "" {
		t.Errorf("want 51 objects and no warning, got %d and %q", got, clean.stderr)
	}
	steward(t, "diff", a.dir(0)).exits(t, 0)
	out, _ := cluster.RunKubectl(t.Context(), "", "diff", "-f", a.dir(0)) // exits 1 on a difference
	if noise := strings.Count("\n"+out, "\ndiff -u"); noise != 26 {
		t.Errorf("want kubectl diff to report the 26 tracked objects, got %d:\n%s", noise, out)
	}

	const field = "name: longhorn-ui\n  namespace: longhorn-system\nspec:\n  replicas: "
	edited := strings.Replace(install, field+"2", field+"3", 1)
	must(t, os.WriteFile(filepath.Join(a.dir(0), "app.yaml"), []byte(edited), 0o600))
	changed := a.steward("diff").exits(t, 1)
	changed.wantActions(t, "update longhorn-ui")
	for _, e := range changed.entries(t) {
		if e.Action == "update" && (len(e.Changes) != 1 || e.Changes[0].Path != "spec.replicas") {
			t.Errorf("want one change, to spec.replicas, got %+v", e.Changes)
		}
	}
}
