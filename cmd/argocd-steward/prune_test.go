package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPruneDoubtsAPersonsManifests(t *testing.T) {
	const (
		leak = `{apiVersion: v1, kind: ConfigMap, metadata: {name: b, namespace: prod, ownerReferences: [{kind: Thing, name: t, uid: u}],
  annotations: {argocd.argoproj.io/tracking-id: 'shop:/ConfigMap:prod/b', argocd.argoproj.io/sync-options: OPTION}}}`
		settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: gitops}, data: {installationID: east}}"
	)
	application := func(status string) string {
		return "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: shop, namespace: gitops}, status: " + status + "}"
	}
	compared := application("{sync: {status: Synced}, controllerNamespace: gitops}")
	dir := t.TempDir()
	for name, text := range map[string]string{"a.yaml": configMap, "empty.yaml": "", "sub/b.yaml": strings.Replace(configMap, "name: a", "name: b", 1)} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, test := range []struct {
		name, args, option string
		live               []string
		code               int
		says               string
	}{
		{"the Application agrees", "DIR", "", []string{compared}, exitFindings, "- prune"},
		{"no Application", "DIR/a.yaml", "", nil, exitFindings, "Application was not found"},
		{"no Application, and a subdirectory", "DIR", "", nil, exitClean, "sub/b.yaml:1"},
		{"one PATH is empty", "DIR/a.yaml DIR/empty.yaml", "", nil, exitError, "empty.yaml has no objects"},
		{"a failed render", "DIR", "", []string{application("{conditions: [{type: ComparisonError}]}")}, exitClean, "--ignore-application"},
		{"never compared", "DIR", "", []string{application("null")}, exitClean, "--ignore-application"},
		{"told to ignore that", "DIR/a.yaml --ignore-application", "", []string{application("null")}, exitFindings, "- prune"},
		{"settings in another namespace", "DIR --all", "", []string{compared, settings}, exitClean, "another Argo CD installation"},
		{"not deleted after all", "DIR --app-deleted", "Prune=false", []string{compared}, exitClean, "Prune=false"},
		{"maybe deleted", "--allow-empty", "Delete=false", nil, exitClean, "Delete=false"},
	} {
		t.Run(test.name, func(t *testing.T) {
			stdout, stderr := invocation{
				args:  "prune --app shop -n prod --live - " + strings.ReplaceAll(test.args, "DIR", dir),
				stdin: strings.Join(append(test.live, strings.Replace(leak, "OPTION", "'"+test.option+"'", 1)), "\n---\n"),
			}.exits(t, test.code)
			if !strings.Contains(stdout+stderr, test.says) {
				t.Errorf("want %q in:\n%s%s", test.says, stdout, stderr)
			}
		})
	}
}
