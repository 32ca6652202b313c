package prune

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/object"
)

// argoCDManagers are the field managers under which Argo CD applies and replaces.
var argoCDManagers = []string{"argocd-controller", "argocd-application-controller"}

// Owns reports whether the candidate is provably the app's, and if not, why.
// A mark alone proves nothing: operators copy marks to the children they create.
func Owns(c Candidate, p Policy) (ours bool, whyNot string) {
	switch {
	case p.Tracking.App == "":
		whyNot = "no app is named"
	case p.Tracking.Method == object.ByLabel:
		whyNot = labelDoubt(c, p.Tracking)
	default:
		whyNot = annotationDoubt(c.Object, p.Tracking)
	}
	if whyNot == "" && p.SourceID != "" && c.Object.GetAnnotations()[inventory.StampAnnotation] != p.SourceID {
		whyNot = fmt.Sprintf("it was last applied by another source of the app than %q", p.SourceID)
	}
	return whyNot == "", whyNot
}

func annotationDoubt(obj *unstructured.Unstructured, tracking object.Tracking) string {
	annotations := obj.GetAnnotations()
	id, ok := object.ParseTrackingID(annotations[object.TrackingIDAnnotation])
	switch {
	case !ok:
		return "it has no tracking id"
	case id.App != tracking.App:
		return fmt.Sprintf("it belongs to the app %q", id.App)
	case annotations[object.InstallationIDAnnotation] != tracking.InstallationID:
		return "it belongs to another Argo CD installation"
	case !id.Names(object.KeyOf(obj)):
		return fmt.Sprintf("its tracking id is a copy: it names %s", id.Key)
	}
	return ""
}

func labelDoubt(c Candidate, tracking object.Tracking) string {
	id, hasID := object.ParseTrackingID(c.Object.GetAnnotations()[object.TrackingIDAnnotation])
	switch app := c.Object.GetLabels()[tracking.Label()]; {
	case app == "":
		return "it has no label " + tracking.Label()
	case app != tracking.App:
		return fmt.Sprintf("it belongs to the app %q", app)
	case hasID && id.App != tracking.App:
		// Charts set the label themselves, so the id is the better witness.
		return fmt.Sprintf("its tracking id names the app %q", id.App)
	case !c.Inventoried && !appliedByArgoCD(c.Object, tracking):
		return "it has the app's label, but nothing shows that Argo CD applied it"
	}
	return ""
}

// appliedByArgoCD needs every record that the object has to agree: kubectl and
// some operators write last-applied too, and either record can be a copy.
func appliedByArgoCD(obj *unstructured.Unstructured, tracking object.Tracking) bool {
	lastApplied, hasLastApplied := obj.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
	if hasLastApplied && !describes(lastApplied, obj, tracking) {
		return false
	}
	managers := obj.GetManagedFields()
	if len(managers) == 0 {
		// kubectl leaves the managers out of a snapshot.
		return hasLastApplied
	}
	return slices.ContainsFunc(managers, func(entry metav1.ManagedFieldsEntry) bool {
		return slices.Contains(argoCDManagers, entry.Manager)
	})
}

func describes(lastApplied string, obj *unstructured.Unstructured, tracking object.Tracking) bool {
	var applied unstructured.Unstructured
	if applied.UnmarshalJSON([]byte(lastApplied)) != nil {
		return false
	}
	id := object.TrackingID{Key: object.KeyOf(&applied)}
	return id.Names(object.KeyOf(obj)) && applied.GetLabels()[tracking.Label()] == tracking.App
}
