// Package prune decides whether a live object that has left an app's manifests
// may be deleted. The preview, the prune command and the Job all ask [Decide].
package prune

import (
	"fmt"

	"github.com/argoproj/gitops-engine/pkg/sync/common"
	"github.com/argoproj/gitops-engine/pkg/sync/hook"
	"github.com/argoproj/gitops-engine/pkg/sync/resource"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/object"
)

// Outcome is what happens to an object. The zero value leaves it alone.
type Outcome int

const (
	// NotOurs means that the object is not provably the app's.
	NotOurs Outcome = iota
	// Keep means that it has left Git, but will not be deleted.
	Keep
	// ByArgoCD means that Argo CD prunes it itself. We never delete it.
	ByArgoCD
	// BySteward means that Argo CD would leak it. This alone allows a delete.
	BySteward
)

// Verdict is an outcome and its reason.
type Verdict struct {
	Outcome Outcome
	Reason  string
	// Leaked is true when an owner hides the object from Argo CD's pruning.
	Leaked bool
	// Liftable is true for a Keep that the user can turn into BySteward.
	Liftable bool
}

// Occasion selects which of Argo CD's keep options apply.
type Occasion int

const (
	// Sync honours Prune=false and Prune=confirm.
	Sync Occasion = iota
	// AppDeletion honours Delete=false, Delete=confirm and Helm's keep policy.
	AppDeletion
	// SyncOrAppDeletion honours them all, for when it is not known which it is.
	SyncOrAppDeletion
)

// Policy is what holds for every object of one run.
type Policy struct {
	Tracking object.Tracking
	// SourceID, unless empty, is the stamp that the plugin must have left on an object.
	SourceID      string
	Occasion      Occasion
	AllowDataLoss bool
}

// Candidate is a live object that is not among the manifests, and what is known
// about it from elsewhere.
type Candidate struct {
	// Object must be whole for Decide. Its metadata is enough for Owns.
	Object *unstructured.Unstructured
	// Inventoried is true if one of the app's inventories lists the object.
	Inventoried bool
	// Held, unless empty, is a reason to doubt that the object has left Git.
	Held string
	// StatefulSets are those in a claim's namespace, if StatefulSetsKnown.
	StatefulSets      []*unstructured.Unstructured
	StatefulSetsKnown bool
}

// Decide applies the table in docs/pruning.md. The first matching row wins.
func Decide(c Candidate, p Policy) Verdict {
	if ours, reason := Owns(c, p); !ours {
		return Verdict{Outcome: NotOurs, Reason: reason}
	}
	if reason := neverPruned(c.Object); reason != "" {
		return Verdict{Outcome: Keep, Reason: reason}
	}
	if c.Held != "" {
		return Verdict{Outcome: Keep, Reason: c.Held}
	}
	verdict := byOwners(c, p)
	if option := keepOption(c.Object, p.Occasion); option != "" {
		return Verdict{
			Outcome:  Keep,
			Reason:   "it is marked " + option,
			Leaked:   verdict.Leaked,
			Liftable: verdict.Liftable || verdict.Outcome == BySteward,
		}
	}
	return verdict
}

func byOwners(c Candidate, p Policy) Verdict {
	if reason := controlled(c); reason != "" {
		return Verdict{Outcome: Keep, Leaked: true, Reason: "left behind: " + reason}
	}
	owners := c.Object.GetOwnerReferences()
	if len(owners) == 0 {
		return Verdict{Outcome: ByArgoCD, Reason: "it has no owner, so Argo CD prunes it"}
	}
	if loss := dataLoss(c.Object); loss != "" && !p.AllowDataLoss {
		reason := loss + "; to prune it, set the parameter allowDataLoss or pass --allow-data-loss"
		return Verdict{Outcome: Keep, Leaked: true, Liftable: true, Reason: reason}
	}
	reason := fmt.Sprintf("Argo CD would leak it: it is owned, but not controlled, by %s", ownerNames(owners...))
	return Verdict{Outcome: BySteward, Leaked: true, Reason: reason}
}

func neverPruned(obj *unstructured.Unstructured) string {
	kind := obj.GroupVersionKind().GroupKind()
	_, mirror := obj.GetAnnotations()[corev1.MirrorPodAnnotationKey]
	switch {
	case hook.IsHook(obj):
		return "it is a hook"
	case kind == kinds.CRD:
		return "it is a CRD, whose deletion would take every object of its kind"
	case mirror && kind == schema.GroupKind{Kind: "Pod"}:
		return "it is a mirror pod, which only its kubelet can remove"
	case obj.GetDeletionTimestamp() != nil:
		return "it is already terminating"
	}
	return ""
}

// keepOption returns the mark by which the user asked Argo CD to keep obj.
func keepOption(obj *unstructured.Unstructured, occasion Occasion) string {
	var options []string
	if occasion != AppDeletion {
		options = append(options, common.SyncOptionDisablePrune, common.SyncOptionPruneRequireConfirm)
	}
	if occasion != Sync {
		options = append(options, common.SyncOptionDisableDeletion, common.SyncOptionDeleteRequireConfirm)
		if resource.HasAnnotationOption(obj, "helm.sh/resource-policy", "keep") {
			return "helm.sh/resource-policy: keep"
		}
	}
	for _, option := range options {
		if resource.HasAnnotationOption(obj, common.AnnotationSyncOptions, option) {
			return option
		}
	}
	return ""
}
