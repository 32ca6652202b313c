package diff

import (
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// What a Change holds in place of a secret value.
const (
	hiddenOld = "(hidden)"
	hiddenNew = "(hidden, new)"
)

// publicSecretFields are a Secret's fields that may be shown. It is a list of
// what is safe, so that a misspelt "stringdata" is hidden too.
var publicSecretFields = []string{"apiVersion", "kind", "type", "immutable"}

// isSecret also finds a Secret that another object wraps, as Crossplane's Object
// does. A mere reference to a Secret has a name beside its kind.
func isSecret(fields map[string]any) bool {
	return fields["kind"] == "Secret" && (fields["metadata"] != nil || fields["data"] != nil || fields["stringData"] != nil)
}

// compareSecretField compares one top-level field of a Secret. Annotations are
// hidden, Argo CD's aside, because tools keep copies of the data in them.
func (w *walker) compareSecretField(path, field string, from, to any) {
	path = join(path, field)
	if field != "metadata" {
		w.compare(path, from, to, !slices.Contains(publicSecretFields, field))
		return
	}
	eachKey(from, to, func(key string, from, to any) {
		if key != "annotations" {
			w.compare(join(path, key), from, to, key != "labels")
			return
		}
		eachKey(from, to, func(annotation string, from, to any) {
			w.compare(join(join(path, key), annotation), from, to, !strings.HasPrefix(annotation, "argocd.argoproj.io/"))
		})
	})
}

// compareSecretEntry compares one key of a Secret's data, and goes no deeper. A
// slip in YAML, such as {password:x} or {password: x,y}, makes a value the name
// of a key that has none, so such a name is hidden too.
func (w *walker) compareSecretEntry(path, key string, from, to any) {
	if reflect.DeepEqual(from, to) {
		return
	}
	if (from == nil || from == "") && (to == nil || to == "") || len(validation.IsConfigMapKey(key)) > 0 {
		key = hiddenOld
	}
	w.record(join(path, key), from, to, true)
}

// mask returns value without its secrets: all of it if hidden, and otherwise
// every Secret that it wraps.
func mask(value any, hidden bool, placeholder string) any {
	if value == nil {
		return nil
	}
	if hidden {
		return placeholder
	}
	switch v := value.(type) {
	case map[string]any:
		secret := isSecret(v)
		masked := make(map[string]any, len(v))
		for key, item := range v {
			masked[key] = mask(item, secret && !slices.Contains(publicSecretFields, key), placeholder)
		}
		return masked
	case []any:
		masked := make([]any, len(v))
		for i, item := range v {
			masked[i] = mask(item, false, placeholder)
		}
		return masked
	default:
		return v
	}
}

// embedsSecret reports whether value is or wraps a Secret.
func embedsSecret(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		for _, item := range v {
			if embedsSecret(item) {
				return true
			}
		}
		return isSecret(v)
	case []any:
		return slices.ContainsFunc(v, embedsSecret)
	default:
		return false
	}
}
