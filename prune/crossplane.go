package prune

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
)

// Crossplane's kinds live in any API group, so they are known by their shape.
var (
	composedFields     = []string{"crossplane", "resourceRefs", "compositionRef", "compositionSelector", "compositeDeletePolicy"}
	composedFinalizers = []string{"composite.apiextensions.crossplane.io", "finalizer.apiextensions.crossplane.io"}
	managedFields      = []string{"forProvider", "managementPolicies", "providerConfigRef"}
	managedFinalizers  = []string{"finalizer.managedresource.crossplane.io"}
)

// legacyPolicies translates the managementPolicy of provider-kubernetes' v1alpha1.
var legacyPolicies = map[string][]string{
	"":                    {"*"},
	"Default":             {"*"},
	"Observe":             {"Observe"},
	"ObserveCreateUpdate": {"Observe", "Create", "Update"},
	"ObserveDelete":       {"Observe", "Delete"},
}

func crossplaneLoss(obj *unstructured.Unstructured) string {
	spec, _ := obj.Object["spec"].(map[string]any)
	has := func(fields, finalizers []string) bool {
		return slices.ContainsFunc(fields, func(field string) bool { return spec[field] != nil }) ||
			sets.New(obj.GetFinalizers()...).HasAny(finalizers...)
	}
	switch {
	case has(composedFields, composedFinalizers):
		return "deleting a Crossplane claim or composite deletes the resources it composes"
	case has(managedFields, managedFinalizers):
		return managedLoss(obj, spec)
	}
	return ""
}

// managedLoss is empty only where Crossplane is sure to let go of the external
// resource. A deletion that hangs is not safe: it goes ahead under whatever
// policy is set when someone mends it.
func managedLoss(obj *unstructured.Unstructured, spec map[string]any) string {
	policies := managementPolicies(spec)
	// Namespaced resources, from Crossplane 2, have no deletionPolicy.
	orphan := spec["deletionPolicy"] == "Orphan" && !strings.Contains(obj.GroupVersionKind().Group, ".m.")
	all := policies.Equal(sets.New("*"))
	switch {
	case policies.Has("Delete") || all && !orphan:
		return "Crossplane would delete the external resource"
	case obj.GetAnnotations()["crossplane.io/paused"] == "true":
		return "Crossplane has it paused, so its deletion would hang"
	case all || policies.Has("Observe") && sets.New("Observe", "Create", "Update", "LateInitialize").IsSuperset(policies):
		return ""
	default:
		return "its Crossplane management policies are empty or unsupported, so its deletion would hang"
	}
}

// managementPolicies is empty for a paused or unreadable list; absent means all.
func managementPolicies(spec map[string]any) sets.Set[string] {
	if spec["managementPolicies"] != nil {
		policies, _, _ := unstructured.NestedStringSlice(spec, "managementPolicies")
		return sets.New(policies...)
	}
	legacy, _ := spec["managementPolicy"].(string)
	return sets.New(legacyPolicies[legacy]...)
}
