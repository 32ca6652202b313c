package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/argocdsteward/argocd-steward/plugin"
)

const (
	knative   = " examples/knative/manifests --app knative -n knative-serving --live examples/knative/live.yaml"
	longhorn  = " --live examples/longhorn/live.yaml"
	configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"
)

// invocation is a run from the repository's root, with no cluster to be found.
type invocation struct {
	args, stdin string
	env         map[string]string
}

func (i invocation) exits(t *testing.T, want int) (stdout, stderr string) {
	t.Helper()
	var out, errOut strings.Builder
	p := process{stdin: strings.NewReader(i.stdin), stdout: &out, stderr: &errOut, getenv: func(name string) string { return i.env[name] }}
	if code := run(t.Context(), strings.Fields(i.args), p); code != want {
		t.Errorf("%s: want exit code %d, got %d\n%s%s", i.args, want, code, &out, &errOut)
	}
	return out.String(), errOut.String()
}

func TestMain(m *testing.M) {
	for _, err := range []error{os.Chdir("../.."), os.Setenv("KUBECONFIG", os.DevNull), os.Unsetenv("KUBERNETES_SERVICE_HOST"), os.Unsetenv("KUBERNETES_MASTER")} {
		if err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestExamplesPrintWhatTheirReadmesSay(t *testing.T) {
	shown := regexp.MustCompile("(?s)```sh\nbin/argocd-steward ([^\n]*)\n```\n\n```text\n(.*?)```")
	for _, example := range []string{"knative", "longhorn"} {
		runs := shown.FindAllStringSubmatch(readFile(t, filepath.Join("examples", example, "README.md")), -1)
		if len(runs) == 0 {
			t.Errorf("%s shows no command", example)
		}
		for _, r := range runs {
			stdout, stderr := invocation{args: r[1]}.exits(t, exitFindings)
			if delta := cmp.Diff(r[2], stdout+stderr); delta != "" {
				t.Errorf("%s:\n%s", r[1], delta)
			}
		}
	}
}

func TestJSONFields(t *testing.T) {
	for _, test := range []struct {
		invocation
		code int
		want string
	}{
		{invocation{args: "diff - -o json --live examples/knative/live.yaml -n knative-serving",
			stdin: "{apiVersion: v1, kind: ConfigMap, metadata: {name: config-autoscaler}, data: {stable-window: 1s}}"}, exitFindings, `
summary: {create: 0, update: 1, prune: 0, keep: 0, none: 0, leaked: 0, deleted: 0}
warnings: []
resources:
- {group: "", kind: ConfigMap, namespace: knative-serving, name: config-autoscaler, action: update, reason: it differs from its manifest,
   leaked: false, warnings: [], changes: [{path: data.stable-window, from: 60s, to: 1s}]}`},
		{invocation{args: "prune --app shop --allow-empty -o json --live -",
			stdin: "{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: prod, annotations: {argocd.argoproj.io/tracking-id: 'shop:/Secret:prod/a'}}}"}, exitFindings, `
summary: {create: 0, update: 0, prune: 1, keep: 0, none: 0, leaked: 0, deleted: 0}
warnings: []
resources:
- {group: "", kind: Secret, namespace: prod, name: a, action: prune, reason: "it has no owner, so Argo CD prunes it",
   leaked: false, prunedBy: argocd, warnings: [], changes: []}`},
		{invocation{args: "health -f - -o json", stdin: configMap}, exitClean, `
{status: Healthy, warnings: [], resources: [{group: "", kind: ConfigMap, namespace: "", name: a, status: "", message: ""}]}`},
		{invocation{args: "health -o json -n nowhere" + longhorn}, exitClean, "{status: Healthy, warnings: [], resources: []}"},
	} {
		stdout, _ := test.exits(t, test.code)
		var got, want map[string]any
		if err := yaml.Unmarshal([]byte(test.want), &want); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal([]byte(stdout), &got); err != nil || !cmp.Equal(want, got) {
			t.Errorf("%s: %v\n%s", test.args, err, cmp.Diff(want, got))
		}
	}
}

func TestWhatIsListed(t *testing.T) {
	sidecar := map[string]string{"ARGOCD_APP_NAME": "shop", "ARGOCD_APP_NAMESPACE": "prod", "STEWARD_IMAGE": "steward:1", "ARGOCD_APP_PARAMETERS": "null"}
	for _, test := range []struct {
		invocation
		code       int
		has, lacks string
	}{
		{invocation{args: "diff" + knative}, exitFindings, "registry-login", "webhook-certs"},
		{invocation{args: "diff --all" + knative}, exitFindings, "its tracking id is a copy", "example-password"},
		{invocation{args: "diff" + strings.Replace(knative, "--app knative", "", 1)}, exitFindings, "2 to update", "prune"},
		{invocation{args: "diff --tracking-method label" + knative}, exitFindings, "no live object is tracked", "prune"},
		{invocation{args: "diff examples/knative/live.yaml --app knative -n knative-serving --param ownerReferences=keep --live examples/knative/live.yaml"},
			exitFindings, "1 to update", "prune"},
		{invocation{args: "prune" + knative}, exitFindings, "3 that Argo CD would leak", "update"},
		{invocation{args: "prune --installation-id east" + knative}, exitClean, "No changes", "webhook"},
		{invocation{args: "prune --app-deleted" + knative}, exitFindings, "- prune ConfigMap knative-serving/config-network", "Prune=false"},
		{invocation{args: "health pdb -n longhorn-system" + longhorn}, exitClean, "Longhorn holds it", "checkout"},
		{invocation{args: "health volumes.longhorn.io/orders" + longhorn}, exitClean, "1 of 1", "archive"},
		{invocation{args: "health pdb/absent" + longhorn}, exitFindings, "Missing", "checkout"},
		{invocation{args: "health pdb -l tier=db" + longhorn}, exitFindings, "Missing", "checkout"},
		{invocation{args: "health --app knative --live examples/knative/live.yaml"}, exitFindings, "(no check)  Secret knative-serving/registry-login", "webhook-certs"},
		{invocation{args: "health --app misspelt" + longhorn}, exitFindings, "Missing     Application.argoproj.io misspelt", "checkout"},
		{invocation{args: "health -f -"}, exitClean, "warning: - has no objects", "error"},
		{invocation{args: "health export"}, exitClean, "data:\n  resource.customizations.health.", "useOpenLibs"},
		{invocation{args: "generate -", stdin: configMap, env: sidecar}, exitClean, "image: steward:1", "note:"},
		{invocation{args: "generate -", stdin: configMap}, exitClean, "without --app", "kind: Job"},
		{invocation{args: "generate - --app shop -n prod", stdin: configMap}, exitClean, "placeholder", "without --app"},
		{invocation{args: "generate - --app shop", stdin: configMap, env: map[string]string{"ARGOCD_APP_PARAMETERS": `[{"name": "prune", "string": "off"}]`}},
			exitClean, "kind: ConfigMap", "steward"},
	} {
		stdout, stderr := test.exits(t, test.code)
		if all := stdout + stderr; !strings.Contains(all, test.has) || strings.Contains(all, test.lacks) {
			t.Errorf("%s: want %q and no %q in:\n%s", test.args, test.has, test.lacks, all)
		}
	}
}

func TestErrorsAreOneLineAndNoResult(t *testing.T) {
	for want, i := range map[string]invocation{
		"missing: no such file":         {args: "diff missing" + longhorn},
		"nowhere: no such file":         {args: "health --live nowhere"},
		"stdin:3: invalid YAML":         {args: "generate - --app shop -n prod", stdin: configMap + "---\na: [\n"},
		"stdin:1: invalid YAML":         {args: "health -f -", stdin: "a: ["},
		"already defined at stdin:1":    {args: "diff -" + longhorn, stdin: configMap + "---\n" + configMap},
		"another ConfigMap a is":        {args: "health --live -", stdin: configMap + "---\n" + configMap},
		"no cluster is configured":      {args: "diff -", stdin: configMap},
		"kubeconfig: stat absent":       {args: "health --kubeconfig absent"},
		"needs a PATH":                  {args: "diff"},
		"needs --app":                   {args: "prune -"},
		"the source is empty":           {args: "prune --app knative" + longhorn},
		"has no objects":                {args: "generate -"},
		"cannot delete from a snapshot": {args: "prune --yes" + knative},
		"--live is empty":               {args: "prune - --app knative --yes --live="},
		"read only once":                {args: "diff - --live -"},
		"one of text|json":              {args: "diff -o xml" + knative},
		"unknown flag":                  {args: "diff --force" + knative},
		"unknown command":               {args: "destroy"},
		`unknown parameter "Prune"`:     {args: "diff --param Prune=off" + knative},
		"not a JSON list":               {args: "generate -", env: map[string]string{"ARGOCD_APP_PARAMETERS": "{"}},
		"set STEWARD_IMAGE":             {args: "generate -", stdin: configMap, env: map[string]string{"ARGOCD_APP_NAME": "shop"}},
		"--wait needs a cluster":        {args: "health --wait" + longhorn},
		"not TYPE or TYPE/NAME":         {args: "health pdb/" + longhorn},
	} {
		stdout, stderr := i.exits(t, exitError)
		if stdout != "" || !strings.Contains(stderr, want) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("%s: want one line with %q, got stdout %q and stderr %q", i.args, want, stdout, stderr)
		}
	}
}

func TestPluginConfigAnnouncesEveryParameter(t *testing.T) {
	var config struct {
		Spec struct {
			Parameters struct{ Static []struct{ Name string } }
		}
	}
	if err := yaml.Unmarshal([]byte(readFile(t, "deploy/plugin.yaml")), &config); err != nil {
		t.Fatal(err)
	}
	announced := map[string]bool{}
	for _, parameter := range config.Spec.Parameters.Static {
		announced[parameter.Name] = true
	}
	known := map[string]bool{}
	_, list, _ := strings.Cut(new(plugin.Params).Set("", "").Error(), "the parameters are ")
	for name := range strings.SplitSeq(list, ", ") {
		known[name] = true
	}
	if delta := cmp.Diff(known, announced); delta != "" {
		t.Error(delta)
	}
}
