// Package argocd reads what Argo CD keeps in a cluster: its settings, its
// Applications and the marks that it leaves on objects.
package argocd

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/object"
)

// Config is the data of argocd-cm. A nil Config has Argo CD's defaults.
type Config map[string]string

// ReadConfig reads argocd-cm. It is empty in a cluster that Argo CD manages from outside.
func ReadConfig(ctx context.Context, reader cluster.Reader, namespace string) (Config, error) {
	key := object.Key{Kind: "ConfigMap", Namespace: namespace, Name: "argocd-cm"}
	configMap, err := reader.Get(ctx, key, "")
	if apierrors.IsNotFound(err) {
		return Config{}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", key, err)
	}
	data, _, err := unstructured.NestedNullCoercingStringMap(configMap.Object, "data")
	if err != nil {
		return nil, fmt.Errorf("%s: data must map keys to strings", key)
	}
	return data, nil
}

// Tracking returns how this installation marks the objects of app.
func (c Config) Tracking(app string) object.Tracking {
	return object.Tracking{
		App:            app,
		Method:         object.TrackingMethod(c["application.resourceTrackingMethod"]),
		LabelKey:       c["application.instanceLabelKey"],
		InstallationID: c["installationID"],
	}
}
