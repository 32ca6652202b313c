package manifest

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/object"
)

// Marshal returns objs as a YAML stream, the same bytes for the same objects.
func Marshal(objs []*unstructured.Unstructured) ([]byte, error) {
	var stream bytes.Buffer
	for _, obj := range objs {
		doc, err := yaml.Marshal(ordered(obj.Object))
		if bytes.Contains(doc, []byte("<<:")) {
			// The library does not quote this key, which would read back as a merge.
			doc, err = obj.MarshalJSON()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", object.KeyOf(obj), err)
		}
		stream.WriteString("---\n")
		stream.Write(doc)
	}
	return stream.Bytes(), nil
}

// ordered sorts keys bytewise. The library's own "natural" order is not a total
// one, so it can depend on Go's map iteration.
func ordered(value any) any {
	switch v := value.(type) {
	case map[string]any:
		fields := make(yaml.MapSlice, 0, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			fields = append(fields, yaml.MapItem{Key: key, Value: ordered(v[key])})
		}
		return fields
	case []any:
		items := make([]any, len(v))
		for i := range v {
			items[i] = ordered(v[i])
		}
		return items
	default:
		return v
	}
}
