package prune

import (
	"regexp"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/argocdsteward/argocd-steward/internal/kinds"
)

// controlled says who else is in charge of the candidate, if anyone is.
func controlled(c Candidate) string {
	for _, ref := range c.Object.GetOwnerReferences() {
		if ptr.Deref(ref.Controller, false) && !kinds.IsCleanUpLink(ref, c.Object.GetNamespace() == "") {
			return "it is controlled by " + ownerNames(ref)
		}
	}
	if c.Object.GroupVersionKind().GroupKind() == kinds.Claim {
		return claimOwner(c)
	}
	if owner := inferredOwner(c.Object); owner != "" {
		return "Argo CD takes it to belong to " + owner
	}
	return ""
}

// inferredOwner names an owner that Argo CD sees where there is no reference.
func inferredOwner(obj *unstructured.Unstructured) string {
	annotations := obj.GetAnnotations()
	switch obj.GroupVersionKind().GroupKind() {
	case schema.GroupKind{Kind: "Endpoints"}:
		if len(obj.GetOwnerReferences()) == 0 {
			return "Service/" + obj.GetName()
		}
	case kinds.Secret:
		account := annotations[corev1.ServiceAccountNameKey]
		isToken := obj.Object["type"] == string(corev1.SecretTypeServiceAccountToken)
		if isToken && account != "" && annotations[corev1.ServiceAccountUIDKey] != "" {
			return "ServiceAccount/" + account
		}
	case schema.GroupKind{Group: "operators.coreos.com", Kind: "ClusterServiceVersion"}:
		if group := annotations["olm.operatorGroup"]; group != "" {
			return "OperatorGroup/" + group
		}
	}
	return ""
}

// templatedClaim matches <claim template>-<StatefulSet>-<ordinal>.
var templatedClaim = regexp.MustCompile(`^(.+-.+)-\d+$`)

func claimOwner(c Candidate) string {
	match := templatedClaim.FindStringSubmatch(c.Object.GetName())
	if match == nil {
		return ""
	}
	if !c.StatefulSetsKnown {
		return "it is named like a StatefulSet's claim, and StatefulSets cannot be listed"
	}
	for _, set := range c.StatefulSets {
		templates, _, _ := unstructured.NestedSlice(set.Object, "spec", "volumeClaimTemplates")
		for _, template := range templates {
			fields, _ := template.(map[string]any)
			name, _, _ := unstructured.NestedString(fields, "metadata", "name")
			if strings.HasSuffix(match[1], name+"-"+set.GetName()) {
				return "Argo CD takes it to belong to StatefulSet/" + set.GetName()
			}
		}
	}
	return ""
}

func ownerNames(refs ...metav1.OwnerReference) string {
	names := make([]string, len(refs))
	for i, ref := range refs {
		names[i] = ref.Kind + "/" + ref.Name
	}
	return strings.Join(names, ", ")
}
