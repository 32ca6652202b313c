package e2e

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// patience only bounds a test that has gone wrong.
const patience = 2 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits until check has no complaint.
func eventually(t *testing.T, check func() (complaint string)) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for complaint := check(); complaint != ""; complaint = check() {
		if time.Now().After(deadline) {
			t.Fatal(complaint)
		}
		time.Sleep(150 * time.Millisecond)
	}
}

func wantContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// kubectl splits command at spaces, and adds args as they are. It works in a
// test's clean-up too.
func kubectl(t *testing.T, command string, args ...string) string {
	t.Helper()
	out, err := cluster.RunKubectl(context.WithoutCancel(t.Context()), "", append(strings.Fields(command), args...)...)
	must(t, err)
	return strings.TrimSpace(out)
}

func apply(t *testing.T, manifests ...string) {
	t.Helper()
	_, err := cluster.RunKubectl(t.Context(), strings.Join(manifests, "\n---\n"), "apply", "-f", "-")
	must(t, err)
}

// configure sets keys of argocd-cm, from a merge patch, until the test ends.
func configure(t *testing.T, patch string) {
	t.Helper()
	kubectl(t, "-n argocd patch configmap argocd-cm --type merge -p", patch)
	t.Cleanup(func() { kubectl(t, "-n argocd patch configmap argocd-cm --type merge -p", `{"data": null}`) })
}

// configMap is a manifest with no namespace. Each annotation is "key: value".
func configMap(name string, annotations ...string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, annotations: {%s}}}", name, strings.Join(annotations, ", "))
}

// result is one run of the binary.
type result struct {
	code           int
	stdout, stderr string
}

// steward runs the binary as the administrator, unless command says otherwise.
func steward(t *testing.T, command string, args ...string) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := cluster.Command(t.Context(), cluster.Steward, append(strings.Fields(command), args...)...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (r result) exits(t *testing.T, code int) result {
	t.Helper()
	if r.code != code || code == 2 && r.stdout != "" {
		t.Fatalf("want exit code %d, got %d\nstdout:\n%s\nstderr:\n%s", code, r.code, r.stdout, r.stderr)
	}
	return r
}

// entry is one of the resources in the JSON of diff, prune or health.
type entry struct {
	Kind, Namespace, Name string
	Action, Reason        string
	Leaked                bool
	Changes               []struct{ Path string }
	Status, Message       string
}

func (r result) entries(t *testing.T) []entry {
	t.Helper()
	var output struct{ Resources []entry }
	must(t, json.Unmarshal([]byte(r.stdout), &output))
	return output.Resources
}

// wantActions compares every entry whose action is not none, as "action name".
func (r result) wantActions(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, e := range r.entries(t) {
		if e.Action != "none" {
			got = append(got, e.Action+" "+e.Name)
		}
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("want %q, got %q in:\n%s", want, got, r.stdout)
	}
}
