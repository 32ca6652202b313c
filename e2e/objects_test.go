package e2e

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

// What the tests do to an app's live objects, and ask of them. An object is named
// as kubectl names it, TYPE/NAME.

// adopt gives objects an owner, as an operator does at run time.
func (a *app) adopt(owner string, controller bool, objects ...string) {
	a.t.Helper()
	ref := kubectl(a.t, "get", "-n", a.namespace, owner, "-o",
		`jsonpath="apiVersion": "{.apiVersion}", "kind": "{.kind}", "name": "{.metadata.name}", "uid": "{.metadata.uid}"`)
	patch := fmt.Sprintf(`{"metadata": {"ownerReferences": [{%s, "controller": %t, "blockOwnerDeletion": true}]}}`, ref, controller)
	kubectl(a.t, "patch --type merge", append([]string{"-n", a.namespace, "-p", patch}, objects...)...)
}

// hide makes the app's namespace an owner of objects, which hides them from Argo CD.
func (a *app) hide(objects ...string) {
	a.t.Helper()
	a.adopt("namespace/"+a.namespace, false, objects...)
}

// deploy syncs a ConfigMap for each name, and hides them all.
func (a *app) deploy(names ...string) {
	a.t.Helper()
	a.commit(configMaps(names...)...)
	a.sync(pruneOn)
	var objects []string
	for _, name := range names {
		objects = append(objects, "cm/"+name)
	}
	a.hide(objects...)
}

func configMaps(names ...string) []string {
	var manifests []string
	for _, name := range names {
		manifests = append(manifests, configMap(name))
	}
	return manifests
}

// existing lists those of objects that exist, each as "name" or "name(terminating)".
func (a *app) existing(objects []string) []string {
	a.t.Helper()
	const one = `{{.metadata.name}}{{if .metadata.deletionTimestamp}}(terminating){{end}} `
	format := `go-template={{if eq .kind "List"}}{{range .items}}` + one + `{{end}}{{else}}` + one + `{{end}}`
	return strings.Fields(kubectl(a.t, "get --ignore-not-found", append([]string{"-n", a.namespace, "-o", format}, objects...)...))
}

func (a *app) has(objects ...string) {
	a.t.Helper()
	if found := a.existing(objects); len(found) != len(objects) || strings.Contains(strings.Join(found, ""), "(terminating)") {
		a.t.Fatalf("%s: want all of %q, found %q", a.name, objects, found)
	}
}

// lacks does not wait: a sync or a command that has ended must have seen them go.
func (a *app) lacks(objects ...string) {
	a.t.Helper()
	if found := a.existing(objects); len(found) > 0 {
		a.t.Fatalf("%s: want none of %q, found %q", a.name, objects, found)
	}
}

// bookkeeping lists the names of the objects of some types that the plugin added.
func (a *app) bookkeeping(types string) []string {
	a.t.Helper()
	names := strings.Fields(kubectl(a.t, "get -A -l argocd-steward/source -o jsonpath={.items[*].metadata.name}", types))
	return slices.DeleteFunc(names, func(name string) bool {
		rest, ours := strings.CutPrefix(name, "steward-"+a.name+"-")
		hash, _, _ := strings.Cut(rest, "-")
		return !ours || len(hash) != 8 || strings.Trim(hash, "0123456789abcdef") != ""
	})
}

// hasGenerations waits until the cluster has traces of just so many generations.
// Bindings are left to the garbage collector.
func (a *app) hasGenerations(want int) {
	a.t.Helper()
	eventually(a.t, func() string {
		names := a.bookkeeping("configmaps,roles,rolebindings,clusterroles,clusterrolebindings")
		generations := sets.New[string]()
		for _, name := range names {
			generations.Insert(name[:len("steward-"+a.name+"-12345678-1234567812345678")])
		}
		if generations.Len() == want {
			return ""
		}
		return fmt.Sprintf("%s: want %d generations, found %q", a.name, want, names)
	})
}

func (a *app) jobLog() (log string) {
	a.t.Helper()
	for _, job := range a.bookkeeping("jobs") {
		log += cluster.JobLog(a.namespace, job)
	}
	return log
}
