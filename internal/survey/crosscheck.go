package survey

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/argocdsteward/argocd-steward/internal/argocd"
	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/internal/manifest"
	"github.com/argocdsteward/argocd-steward/object"
)

// CrossCheck guards against manifests that are not the app's, or not all of them,
// by keeping what the Application or an inventory with a live marker still holds.
type CrossCheck struct {
	Application argocd.Application
	// Err says why the Application could not be read. Then all is kept.
	Err error
	// Beside are manifests that lie beside those given, and may be the app's too.
	Beside []manifest.Manifest
}

// addTo records what the Application and the manifests beside hold.
func (c *CrossCheck) addTo(held *holds, catalog kinds.Catalog) {
	const wayOut = "to go by the manifests alone, pass --ignore-application"
	switch {
	case c.Err != nil:
		held.all = fmt.Sprintf("the Application may still hold it (%v); %s", c.Err, wayOut)
	case c.Application.Exists() && !c.Application.Compared:
		held.all = fmt.Sprintf("Argo CD has not been able to say what %s holds; %s", c.Application.Key, wayOut)
	}
	for _, key := range c.Application.Resources {
		held.byKey[catalog.Resolve(key, c.Application.Destination)] = fmt.Sprintf("%s still lists it", c.Application.Key)
	}
	for _, m := range c.Beside {
		held.byName[kindAndName{m.Object.GetKind(), m.Object.GetName()}] = fmt.Sprintf("it may be the manifest at %s, in a subdirectory", m.Position)
	}
}

// consult tells the judge what the inventories list and, unless check is nil,
// what is held.
func (j *Judge) consult(ctx context.Context, check *CrossCheck) error {
	tracking := j.policy.Tracking
	if check == nil && tracking.Method != object.ByLabel {
		return nil // nothing is held, and a tracking id is proof without an inventory
	}
	held := holds{byKey: map[object.Key]string{}, byName: map[kindAndName]string{}}
	anySource, err := labels.Parse(inventory.SourceLabel)
	if err != nil {
		return err
	}
	generations, err := Generations(ctx, j.reader, "", anySource, func(g inventory.Stored) bool {
		return g.Source.App == tracking.App || argocd.Marked(g.Home, tracking)
	})
	if cluster.Refused(err) {
		held.stamped = "the plugin manages it, and its inventories cannot be listed: " + err.Error()
	} else if err != nil {
		return err
	}
	for _, g := range generations {
		j.inventoried.Insert(g.Objects...)
		if g.MarkerGone {
			continue
		}
		if g.Err != nil {
			held.stamped = fmt.Sprintf("the inventory %s may hold it, and cannot be read: %v", g.Home.GetName(), g.Err)
		}
		reason := fmt.Sprintf("the inventory %s holds it until a sync with prune on removes its marker", g.Home.GetName())
		for _, key := range g.Objects {
			held.byKey[key] = reason
		}
	}
	if check != nil {
		check.addTo(&held, j.reader.Kinds())
		j.holds = held
	}
	return nil
}

// Generations reads the stored inventories that selector and want choose. Their
// keys are resolved by what the cluster serves, which the plugin could not know.
func Generations(ctx context.Context, reader cluster.Reader, namespace string, selector labels.Selector, want func(inventory.Stored) bool) ([]inventory.Stored, error) {
	roles, err := reader.List(ctx, cluster.Query{
		Kind: kinds.Role, Namespace: namespace, Selector: selector, MetadataOnly: true,
		Where: func(role *unstructured.Unstructured) bool { return inventory.IsBookkeeping(role) },
	})
	if err != nil {
		return nil, err
	}
	var generations []inventory.Stored
	for _, g := range inventory.Decode(roles) {
		if !want(g) {
			continue
		}
		for i, key := range g.Objects {
			g.Objects[i] = reader.Kinds().Resolve(key, "")
		}
		// A marker that we may not read counts as there.
		_, err := reader.Get(ctx, g.Marker(), "")
		if err != nil && !cluster.Refused(err) {
			return nil, fmt.Errorf("reading %s: %w", g.Marker(), err)
		}
		g.MarkerGone = apierrors.IsNotFound(err)
		generations = append(generations, g)
	}
	return generations, nil
}
