package manifest

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/argocdsteward/argocd-steward/object"
)

func block(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

func asJSON(name string) string {
	return `{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "` + name + `"}}`
}

func names(manifests []Manifest) string {
	var all []string
	for _, m := range manifests {
		all = append(all, m.Object.GetName())
	}
	return strings.Join(all, " ")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	two := block("a") + "---\n" + block("b")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(two)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"plain":            two,
		"CRLF":             strings.ReplaceAll(two, "\n", "\r\n"),
		"CR":               strings.ReplaceAll("# app\n"+two, "\n", "\r"),
		"line separator":   "# app\u2028" + two,
		"UTF-16":           utf16,
		"byte-order marks": "\uFEFF" + block("a") + "\uFEFF---\n" + block("b"),
		"no last newline":  strings.TrimSpace(two),
		"empty documents":  "---\n# Source: x\n---\n" + block("a") + "--- # next\nnull\n---\n" + block("b") + "...\n",
		"on the marker":    "--- " + asJSON("a") + "\n--- " + asJSON("b"),
		"JSON stream":      asJSON("a") + asJSON("b"),
		"List":             `{"kind": "List", "items": [` + asJSON("a") + "," + asJSON("b") + "]}",
		"typed list":       "{apiVersion: v1, kind: ConfigMapList, items: [{metadata: {name: a}}, {metadata: {name: b}}]}",
		"marker in a text": block("a") + "data:\n  text: |\n    ---\n    kind: X\n---\n" + block("b"),
		"merged keys":      block("a") + "  labels: &l {x: a}\n  annotations: {<<: *l, x: b}\n---\n" + block("b"),
	} {
		if got, err := Parse("app.yaml", strings.NewReader(text)); err != nil || names(got) != "a b" {
			t.Errorf("%s: got %q, %v", name, names(got), err)
		}
	}
}

func TestErrorsGiveThePlaceAndNoValue(t *testing.T) {
	const start = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"
	for text, want := range map[string]string{
		start + "data:\n\tkey: SWORDFISH\n":                        "app.yaml:10: invalid YAML",
		start + "data: {key: SWORDFISH\n":                          "app.yaml:9: invalid YAML",
		start + "data: {key: *SWORDFISH}\n":                        "app.yaml:6: invalid YAML",
		start + "data: {key: !!int SWORDFISH}\n":                   "app.yaml:6: invalid YAML",
		start + "data: {{ SWORDFISH }}\n":                          "template",
		start + "data: {key: SWORDFISH}\n" + start:                 "app.yaml:10: this key is already set at app.yaml:6",
		"  kind: Secret\ndata: SWORDFISH\n":                        "invalid YAML",
		"SWORDFISH":                                                "app.yaml:6: this document is not a Kubernetes object",
		"data: {key: SWORDFISH}":                                   "has no kind",
		"kind: Secret":                                             "apiVersion",
		"{apiVersion: v1, kind: Secret}":                           "no metadata.name",
		"{apiVersion: v1, kind: Secret, metadata: {name: 7}}":      "quote it",
		"{apiVersion: v1, kind: Secret, metadata: {name: a/../b}}": "metadata.name",
		block("a") + "  annotations: {keep: true}":                 `annotations["keep"] must be a string`,
		block("a") + "  ownerReferences: SWORDFISH":                "must be a list",
		"{kind: List, items: [SWORDFISH]}":                         "items[0]",
		`{"kind": "Secret", "kind": "SWORDFISH"}`:                  "already set",
	} {
		got, err := Parse("app.yaml", strings.NewReader(block("first")+"---\n"+text))
		if got != nil || err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "app.yaml:") || strings.Contains(err.Error(), "SWORDFISH") {
			t.Errorf("%q: want an error with %q, got %v", text, want, err)
		}
	}
}

func TestDirectories(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, text := range map[string]string{
		"a.yaml": block("a"), "b.yml": block("b"), "c.json": asJSON("c"), "sub/d.yaml": block("d"), "README.md": "# [",
		"values.yaml": "replicas: 2", "opted-out.yaml": "# " + skipDirective + "\n{{ [",
	} {
		write(name, text)
	}
	if got, err := ReadSource(dir, nil); err != nil || names(got) != "a b c" {
		t.Errorf("as a source: got %q, %v", names(got), err)
	}
	if got := names(ReadSubdirectories([]string{dir + "/", filepath.Join(dir, "a.yaml"), Stdin})); got != "d" {
		t.Errorf("in subdirectories: got %q", got)
	}
	if got, err := ReadDump(dir, nil); err != nil || names(got) != "a b c d" {
		t.Errorf("as a dump: got %q, %v", names(got), err)
	}
	for name, want := range map[string]string{"broken.yaml": "broken.yaml:1", "kustomization.yaml": "Kustomize", "Chart.yaml": "Helm", "main.jsonnet": "Jsonnet"} {
		write(name, "a: [")
		if _, err := ReadSource(dir, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: want an error with %q, got %v", name, want, err)
		}
		if err := os.Remove(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCheckUnique(t *testing.T) {
	manifests, err := Parse("app.yaml", strings.NewReader(block("a")+"---\n"+block("a")+"  namespace: prod\n"))
	if err != nil {
		t.Fatal(err)
	}
	if err := CheckUnique(manifests, func(key object.Key) object.Key { return key }); err != nil {
		t.Error(err)
	}
	err = CheckUnique(manifests, func(key object.Key) object.Key { key.Namespace = "prod"; return key })
	if err == nil || err.Error() != "app.yaml:6: ConfigMap prod/a is already defined at app.yaml:1" {
		t.Error(err)
	}
}

func TestMarshalKeepsEveryValue(t *testing.T) {
	text := block("a") + `values: ["on", "no", "1e3", "0755", "12:30", "2026-01-01", "null", "", " x ", "a\n---\nb\n", "<<", "é", 9007199254740993, 1.5, true, null, {}, []]
keys: {"1": a, "y": b, "": d}
---
` + block("b") + `keys: {"<<": {a: b}}`
	first, err := Parse("in", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	stream, err := Marshal(Objects(first))
	if err != nil {
		t.Fatal(err)
	}
	second, err := Parse("out", bytes.NewReader(stream))
	if delta := cmp.Diff(Objects(first), Objects(second)); err != nil || delta != "" {
		t.Errorf("%v\n%s\n%s", err, delta, stream)
	}
}
