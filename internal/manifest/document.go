package manifest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validation/path"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdsteward/argocd-steward/object"
)

// document is a parsed YAML or JSON value that may or may not be an object.
type document struct {
	value    any
	position Position
}

// resemblesManifest tells a manifest, even a broken one, from other YAML.
func (d document) resemblesManifest() bool {
	if items, ok := d.value.([]any); ok {
		return slices.ContainsFunc(items, func(item any) bool {
			fields, _ := item.(map[string]any)
			return fields["kind"] != nil && fields["apiVersion"] != nil
		})
	}
	fields, _ := d.value.(map[string]any)
	return fields["kind"] != nil || fields["apiVersion"] != nil && fields["metadata"] != nil
}

// manifests returns the document's objects. It unwraps a list as Argo CD does:
// by its items, whatever its kind.
func (d document) manifests() ([]Manifest, error) {
	fields, ok := d.value.(map[string]any)
	if !ok {
		return nil, errors.New("this document is not a Kubernetes object")
	}
	value, hasItems := fields["items"]
	if hasItems && value == nil && fields["spec"] == nil && fields["status"] == nil {
		return nil, nil
	}
	items, isList := value.([]any)
	if !isList {
		obj := &unstructured.Unstructured{Object: fields}
		return []Manifest{{Object: obj, Position: d.position}}, validate(obj)
	}
	list := unstructured.Unstructured{Object: fields}
	var all []Manifest
	for i, item := range items {
		// In a typed list, as the API server sends it, items have no type of their own.
		if fields, ok := item.(map[string]any); ok && fields["kind"] == nil && fields["apiVersion"] == nil {
			fields["apiVersion"], fields["kind"] = list.GetAPIVersion(), strings.TrimSuffix(list.GetKind(), "List")
		}
		manifests, err := document{value: item, position: d.position}.manifests()
		if err != nil {
			return nil, fmt.Errorf("items[%d]: %w", i, err)
		}
		all = append(all, manifests...)
	}
	return all, nil
}

// validate checks the fields that identify an object and its marks. The
// accessors of Unstructured would read a wrong type as absent.
func validate(obj *unstructured.Unstructured) error {
	if obj.GetKind() == "" {
		return errors.New("this document has no kind")
	}
	if strings.ContainsAny(obj.GetKind(), "/: \n") {
		return errors.New("kind is not the name of a kind")
	}
	if gv, err := schema.ParseGroupVersion(obj.GetAPIVersion()); err != nil || gv.Version == "" || strings.Contains(gv.Group, ":") {
		return fmt.Errorf("%s has no valid apiVersion", obj.GetKind())
	}
	metadata, _ := obj.Object["metadata"].(map[string]any)
	for _, field := range []string{"name", "generateName", "namespace"} {
		text, ok := metadata[field].(string)
		if !ok && metadata[field] != nil {
			return fmt.Errorf("%s: metadata.%s must be a string; quote it", obj.GetKind(), field)
		}
		if problems := path.IsValidPathSegmentName(text); len(problems) > 0 {
			return fmt.Errorf("%s: metadata.%s %s", obj.GetKind(), field, problems[0])
		}
	}
	if obj.GetName() == "" && obj.GetGenerateName() == "" {
		return fmt.Errorf("%s has no metadata.name", obj.GetKind())
	}
	for _, field := range []string{"labels", "annotations"} {
		if err := validateStringMap(metadata[field]); err != nil {
			return fmt.Errorf("%s: metadata.%s%w", object.KeyOf(obj), field, err)
		}
	}
	if !isListOfMaps(metadata["ownerReferences"]) {
		return fmt.Errorf("%s: metadata.ownerReferences must be a list of references", object.KeyOf(obj))
	}
	return nil
}

// validateStringMap also turns null values into empty ones, as Argo CD does.
func validateStringMap(value any) error {
	entries, ok := value.(map[string]any)
	if !ok && value != nil {
		return errors.New(" must be a mapping")
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		switch entries[key].(type) {
		case string:
		case nil:
			entries[key] = ""
		default:
			return fmt.Errorf("[%q] must be a string; quote it", key)
		}
	}
	return nil
}

func isListOfMaps(value any) bool {
	items, ok := value.([]any)
	return value == nil || ok && !slices.ContainsFunc(items, func(item any) bool {
		_, isMap := item.(map[string]any)
		return !isMap
	})
}
