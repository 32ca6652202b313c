package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/object"
)

const (
	pageSize = 500
	// requestTimeout is a little more than the API server's own, whose answer says more.
	requestTimeout = 70 * time.Second
)

// Client is a Reader over an API server. It can also write, so code that should
// only read takes the interface.
type Client struct {
	dynamic  dynamic.Interface
	metadata metadata.Interface
	catalog  kinds.Catalog
	down     []string
}

// Connect discovers what the API server serves.
func Connect(ctx context.Context, config *rest.Config) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1 // Each bounds the load, and client-go still honours a 429
	config.Timeout = cmp.Or(config.Timeout, requestTimeout)
	config.WarningHandler = rest.NoWarnings{} // a scan touches every deprecated kind

	httpClient, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	c := &Client{}
	if c.dynamic, err = dynamic.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	if c.metadata, err = metadata.NewForConfigAndClient(config, httpClient); err != nil {
		return nil, err
	}
	discoverer, err := discovery.NewDiscoveryClientForConfigAndClient(config, httpClient)
	if err != nil {
		return nil, err
	}
	if c.catalog, c.down, err = discover(ctx, discoverer); err != nil {
		return nil, fmt.Errorf("cannot reach the cluster at %s: %w", config.Host, err)
	}
	return c, nil
}

// Kinds implements Reader.
func (c *Client) Kinds() kinds.Catalog { return c.catalog }

// DownGroups implements Reader.
func (c *Client) DownGroups() []string { return c.down }

// Get implements Reader.
func (c *Client) Get(ctx context.Context, key object.Key, version string) (*unstructured.Unstructured, error) {
	resource, err := c.resourceOf(key, version)
	if err != nil {
		return nil, err
	}
	return resource.Get(ctx, key.Name, metav1.GetOptions{})
}

// List implements Reader.
func (c *Client) List(ctx context.Context, q Query) ([]*unstructured.Unstructured, error) {
	gvr, served := c.locate(q.Kind, q.Version)
	if !served {
		return nil, c.errIfDown(q.Kind.Group)
	}
	if !c.catalog[q.Kind].Namespaced {
		q.Namespace = ""
	}
	opts := metav1.ListOptions{Limit: pageSize}
	if q.Selector != nil {
		opts.LabelSelector = q.Selector.String()
	}
	if q.Name != "" {
		opts.FieldSelector = fields.OneTermEqualSelector("metadata.name", q.Name).String()
	}
	var all []*unstructured.Unstructured
	for {
		page, err := c.page(ctx, gvr, q, opts)
		if err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			if q.wants(&item) {
				all = append(all, &item)
			}
		}
		if opts.Continue = page.GetContinue(); opts.Continue == "" {
			return all, nil
		}
	}
}

func (c *Client) page(ctx context.Context, gvr schema.GroupVersionResource, q Query, opts metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	if !q.MetadataOnly {
		return c.dynamic.Resource(gvr).Namespace(q.Namespace).List(ctx, opts)
	}
	list, err := c.metadata.Resource(gvr).Namespace(q.Namespace).List(ctx, opts)
	if err != nil {
		return nil, err
	}
	page := &unstructured.UnstructuredList{Items: make([]unstructured.Unstructured, len(list.Items))}
	page.SetContinue(list.Continue)
	for i := range list.Items {
		item := &list.Items[i]
		item.SetGroupVersionKind(q.Kind.WithVersion(gvr.Version))
		for j := range item.ManagedFields {
			item.ManagedFields[j].FieldsV1 = nil // most of the bytes, and only the manager is used
		}
		if page.Items[i].Object, err = runtime.DefaultUnstructuredConverter.ToUnstructured(item); err != nil {
			return nil, err
		}
	}
	return page, nil
}

func (c *Client) resourceOf(key object.Key, version string) (dynamic.ResourceInterface, error) {
	gvr, served := c.locate(key.GroupKind(), version)
	if !served {
		return nil, cmp.Or(c.errIfDown(key.Group), notFound(key))
	}
	return c.dynamic.Resource(gvr).Namespace(key.Namespace), nil
}

func (c *Client) locate(gk schema.GroupKind, version string) (schema.GroupVersionResource, bool) {
	kind, served := c.catalog[gk]
	if !served {
		return schema.GroupVersionResource{}, false
	}
	if !slices.Contains(kind.Versions, version) {
		version = kind.Versions[0]
	}
	return schema.GroupVersionResource{Group: gk.Group, Version: version, Resource: kind.Plural}, true
}

func (c *Client) errIfDown(group string) error {
	if slices.Contains(c.down, group) {
		return apierrors.NewServiceUnavailable(fmt.Sprintf("the API group %s is down", group))
	}
	return nil
}
