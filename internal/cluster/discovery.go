package cluster

import (
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"

	"github.com/argocdsteward/argocd-steward/internal/kinds"
)

// discover returns the kinds that are served, and the groups that did not answer.
func discover(ctx context.Context, client discovery.DiscoveryInterface) (kinds.Catalog, []string, error) {
	var (
		groups []*metav1.APIGroup
		lists  []*metav1.APIResourceList
		err    error
	)
	// Discovery takes no context, and would outlast a Ctrl-C.
	done := make(chan struct{})
	go func() {
		defer close(done)
		groups, lists, err = discovery.ServerGroupsAndResources(client)
	}()
	select {
	case <-done:
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, nil, err
	}
	down := sets.New[string]()
	for gv := range failed {
		down.Insert(gv.Group)
	}

	resources := map[string][]metav1.APIResource{}
	for _, list := range lists {
		resources[list.GroupVersion] = list.APIResources
	}
	catalog := kinds.Catalog{}
	for _, group := range groups {
		// Versions come in order of preference.
		for _, version := range group.Versions {
			for _, resource := range resources[version.GroupVersion] {
				add(catalog, schema.GroupVersion{Group: group.Name, Version: version.Version}, resource)
			}
		}
	}
	return catalog, sets.List(down), nil
}

func add(catalog kinds.Catalog, gv schema.GroupVersion, resource metav1.APIResource) {
	if strings.Contains(resource.Name, "/") {
		return // a subresource
	}
	gk := schema.GroupKind{Group: gv.Group, Kind: resource.Kind}
	stored := slices.Contains(resource.Verbs, "list") && slices.Contains(resource.Verbs, "delete")
	kind, known := catalog[gk]
	if !known || kind.Virtual && stored {
		kind = kinds.Kind{
			GroupKind:  gk,
			Plural:     resource.Name,
			ShortNames: resource.ShortNames,
			Namespaced: resource.Namespaced,
			Virtual:    !stored,
		}
	}
	kind.Versions = append(kind.Versions, gv.Version)
	catalog[gk] = kind
}
