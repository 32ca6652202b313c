// Package e2e tests the built binary from outside, under a real Argo CD.
//
// A test that changes Argo CD's settings, or uses cluster-scoped objects whose
// names it did not choose, must not call t.Parallel.
package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/argocdsteward/argocd-steward/e2e/testcluster"
)

var cluster *testcluster.Cluster

func TestMain(m *testing.M) {
	root, err := filepath.Abs("..")
	if err != nil {
		panic(err)
	}
	os.Exit(testcluster.Main(root, func(c *testcluster.Cluster) int {
		cluster = c
		return m.Run()
	}))
}

// upstream reads other projects' manifests, which docs/testing.md lists.
func upstream(t *testing.T, paths ...string) []string {
	t.Helper()
	dir := os.Getenv("E2E_UPSTREAM")
	if dir == "" {
		t.Skip("E2E_UPSTREAM does not name the directory of upstream manifests; see docs/testing.md")
	}
	var contents []string
	for _, path := range paths {
		content, err := os.ReadFile(filepath.Join(dir, path))
		must(t, err)
		contents = append(contents, string(content))
	}
	return contents
}
