// Package plugin does to rendered objects what the sidecar does: it normalizes
// their owner references and adds the objects of the prune protocol, which
// docs/pruning.md describes.
package plugin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/argoproj/gitops-engine/pkg/sync/hook"
	"github.com/argoproj/gitops-engine/pkg/sync/syncwaves"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/object"
)

const defaultID = "default"

// Options is what Argo CD tells a plugin, and the sidecar's own setting.
type Options struct {
	// App is the instance name. Generate needs it unless pruning is off.
	App string
	// Namespace is the app's destination, which may be empty.
	Namespace string
	// Image runs the Job. Generate needs it unless pruning is off.
	Image  string
	Params Params
}

// Output is a source as the plugin leaves it.
type Output struct {
	Objects []*unstructured.Unstructured
	// Notes tell of changes that the user may not expect.
	Notes []string
}

// Normalize rewrites the owner references of objs, and adds nothing. It does
// not change its arguments.
func Normalize(objs []*unstructured.Unstructured, params Params) (Output, error) {
	catalog := kinds.Builtin().WithCRDs(objs)
	var out Output
	for _, obj := range objs {
		if inventory.IsBookkeeping(obj) {
			// An old marker in Git would never be pruned, and hold its objects for good.
			continue
		}
		obj = obj.DeepCopy()
		// A stamp exported from a cluster would hand the object to another source's Job.
		unstructured.RemoveNestedField(obj.Object, "metadata", "annotations", inventory.StampAnnotation)
		key := object.KeyOf(obj)
		kind, known := catalog[key.GroupKind()]
		notes, err := rewriteOwners(obj, params.owners, known && !kind.Namespaced)
		if err != nil {
			return Output{}, fmt.Errorf("%s: %w", key, err)
		}
		for _, note := range notes {
			out.Notes = append(out.Notes, fmt.Sprintf("%s: %s", key, note))
		}
		out.Objects = append(out.Objects, obj)
	}
	return out, nil
}

// Generate is Normalize followed by the prune protocol: it stamps the objects,
// and appends the marker, the inventory and the Job.
func Generate(objs []*unstructured.Unstructured, opts Options) (Output, error) {
	out, err := Normalize(objs, opts.Params)
	if err != nil || !opts.Params.Prunes() {
		return out, err
	}
	source := inventory.Source{
		App:       opts.App,
		ID:        cmp.Or(opts.Params.id, defaultID),
		Namespace: cmp.Or(opts.Params.jobNamespace, opts.Namespace),
	}
	if source.Namespace != opts.Namespace {
		// Jobs in two namespaces cannot see each other's inventories, so they must not share a stamp.
		source.ID += "." + source.Namespace
	}
	managed := slices.DeleteFunc(slices.Clone(out.Objects), func(obj *unstructured.Unstructured) bool {
		return hook.IsHook(obj) || obj.GetName() == ""
	})
	switch {
	case len(managed) == 0 && !opts.Params.allowEmpty:
		// With a marker in the app, Argo CD's own guard would never fire.
		return Output{}, errors.New("the source has no objects, which would prune the whole app; if that is meant, set the parameter allowEmpty")
	case opts.App == "" || opts.Image == "":
		return Output{}, errors.New("pruning needs the app's name and the Job's image")
	case source.Namespace == "":
		return Output{}, errors.New("the prune Job needs a namespace: give the app a destination namespace (-n), or set the parameter jobNamespace")
	}

	catalog := kinds.Builtin().WithCRDs(out.Objects)
	keys := make([]object.Key, len(managed))
	firstWave := 0
	for i, obj := range managed {
		keys[i] = catalog.Resolve(object.KeyOf(obj), opts.Namespace)
		firstWave = min(firstWave, syncwaves.Wave(obj))
		stamp(obj, source.ID)
	}

	p := protocol{
		inventory:  inventory.New(source, cmp.Or(opts.Params.mode, inventory.On), keys),
		catalog:    catalog,
		image:      opts.Image,
		markerWave: firstWave - 1,
	}
	p.inventory.AllowDataLoss = opts.Params.allowDataLoss
	added, err := p.objects()
	if err != nil {
		return Output{}, err
	}
	out.Objects = append(out.Objects, added...)
	return out, nil
}

// stamp leaves CRDs alone, as Argo CD does: they are never pruned, and each
// write to one has every client reload the API.
func stamp(obj *unstructured.Unstructured, id string) {
	if obj.GroupVersionKind().GroupKind() != kinds.CRD {
		metadata := metav1.ObjectMeta{Annotations: obj.GetAnnotations()}
		metav1.SetMetaDataAnnotation(&metadata, inventory.StampAnnotation, id)
		obj.SetAnnotations(metadata.Annotations)
	}
}
