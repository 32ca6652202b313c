package argocd

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/object"
)

// Application is what we use of one. The zero value stands for none.
type Application struct {
	Key object.Key
	// Destination is spec.destination.namespace.
	Destination string
	// Resources are the objects that Argo CD last saw in the app's sources.
	Resources []object.Key
	// Compared is false when Argo CD has not rendered those sources, or failed to.
	// Resources then lacks every object that has an owner.
	Compared bool
	// ArgoCDNamespace is where its controller runs, if that is known.
	ArgoCDNamespace string
}

// Exists reports whether an Application was found.
func (a Application) Exists() bool { return a.Key.Name != "" }

// FindApplication looks for the Application with an instance name: first where
// it should be, and then in case Argo CD runs in another namespace than we think.
func FindApplication(ctx context.Context, reader cluster.Reader, argoCDNamespace, instance string) (Application, error) {
	key := object.Key{Group: kinds.Application.Group, Kind: kinds.Application.Kind, Namespace: argoCDNamespace, Name: instance}
	namespace, name, qualified := strings.Cut(instance, "_")
	if qualified {
		key.Namespace, key.Name = namespace, name
	}
	obj, err := reader.Get(ctx, key, "")
	if err == nil {
		return decodeApplication(obj)
	}
	if !apierrors.IsNotFound(err) {
		return Application{}, fmt.Errorf("reading %s: %w", key, err)
	}
	if qualified {
		return Application{}, nil
	}

	found, err := reader.List(ctx, cluster.Query{Kind: kinds.Application, Name: instance, Where: besideItsController})
	switch {
	case err != nil:
		return Application{}, fmt.Errorf("looking for the Application %s outside the namespace %s: %w", instance, argoCDNamespace, err)
	case len(found) == 0:
		return Application{}, nil
	case len(found) == 1:
		return decodeApplication(found[0])
	default:
		return Application{}, fmt.Errorf("both %s and %s could be the app %s: choose with --argocd-namespace",
			object.KeyOf(found[0]), object.KeyOf(found[1]), instance)
	}
}

// besideItsController is false for an Application whose instance name is namespace_name.
func besideItsController(app *unstructured.Unstructured) bool {
	namespace, _, _ := unstructured.NestedString(app.Object, "status", "controllerNamespace")
	return namespace == "" || namespace == app.GetNamespace()
}

func decodeApplication(obj *unstructured.Unstructured) (Application, error) {
	var fields struct {
		Spec struct {
			Destination struct {
				Namespace string `json:"namespace"`
			} `json:"destination"`
		} `json:"spec"`
		Status struct {
			ControllerNamespace string `json:"controllerNamespace"`
			Sync                struct {
				Status string `json:"status"`
			} `json:"sync"`
			Conditions []struct {
				Type string `json:"type"`
			} `json:"conditions"`
			Resources []struct {
				object.Key      `json:",inline"`
				RequiresPruning bool `json:"requiresPruning"`
			} `json:"resources"`
		} `json:"status"`
	}
	app := Application{Key: object.KeyOf(obj)}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(obj.Object, &fields); err != nil {
		return Application{}, fmt.Errorf("%s is malformed: %w", app.Key, err)
	}
	app.Destination = fields.Spec.Destination.Namespace
	app.ArgoCDNamespace = fields.Status.ControllerNamespace
	app.Compared = obj.Object["status"] != nil && fields.Status.Sync.Status != "Unknown"
	for _, condition := range fields.Status.Conditions {
		app.Compared = app.Compared && condition.Type != "ComparisonError"
	}
	for _, resource := range fields.Status.Resources {
		if !resource.RequiresPruning {
			app.Resources = append(app.Resources, resource.Key)
		}
	}
	return app, nil
}
