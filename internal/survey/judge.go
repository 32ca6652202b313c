package survey

import (
	"cmp"
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argocdsteward/argocd-steward/diff"
	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/object"
	"github.com/argocdsteward/argocd-steward/prune"
)

// Finding is the verdict on a live object that is not among the manifests.
type Finding struct {
	prune.Verdict
	Key object.Key
	// Object is what the verdict was reached on. A delete is bound to that version.
	Object *unstructured.Unstructured
	// Deleted is true once the object has been deleted and seen to go.
	Deleted bool
}

// Resource returns the finding as an entry of a change set.
func (f Finding) Resource() diff.Resource {
	r := diff.Resource{Key: f.Key, Reason: f.Reason, Leaked: f.Leaked, Deleted: f.Deleted}
	switch f.Outcome {
	case prune.NotOurs:
		r.Action = diff.None
	case prune.Keep:
		r.Action = diff.Keep
	case prune.ByArgoCD:
		r.Action, r.PrunedBy = diff.Prune, diff.ArgoCD
	case prune.BySteward:
		r.Action, r.PrunedBy = diff.Prune, diff.Steward
	}
	return r
}

// Judge gathers the evidence on one object at a time for prune.Decide.
type Judge struct {
	reader cluster.Reader
	policy prune.Policy
	// inGit has the keys of the manifests, by all that cannot change unnoticed.
	inGit       map[kindAndName][]object.Key
	inventoried sets.Set[object.Key]
	holds       holds
}

type kindAndName struct{ kind, name string }

// holds are reasons to doubt that objects have left Git.
type holds struct {
	all     string
	stamped string
	byKey   map[object.Key]string
	byName  map[kindAndName]string
}

// NewJudge returns a judge for an app whose manifests have the keys inGit. One
// that lacks the namespace it needs stands for its name in every namespace.
func NewJudge(reader cluster.Reader, policy prune.Policy, inGit, inventoried []object.Key) *Judge {
	j := &Judge{
		reader:      reader,
		policy:      policy,
		inGit:       make(map[kindAndName][]object.Key, len(inGit)),
		inventoried: sets.New(inventoried...),
	}
	for _, key := range inGit {
		at := kindAndName{key.Kind, key.Name}
		j.inGit[at] = append(j.inGit[at], key)
	}
	return j
}

// Examine reads an object afresh and decides on it. The error is the reader's.
func (j *Judge) Examine(ctx context.Context, key object.Key) (Finding, error) {
	obj, err := j.reader.Get(ctx, key, "")
	if err != nil {
		return Finding{}, err
	}
	c := prune.Candidate{Object: obj, Inventoried: j.inventoried.Has(key)}
	if c.Held, err = j.held(ctx, obj); err != nil {
		return Finding{}, err
	}
	if key.GroupKind() == kinds.Claim {
		c.StatefulSets, err = j.reader.List(ctx, cluster.Query{Kind: kinds.StatefulSet, Namespace: key.Namespace})
		if err != nil && !cluster.Refused(err) {
			return Finding{}, err
		}
		c.StatefulSetsKnown = err == nil
	}
	return Finding{Verdict: prune.Decide(c, j.policy), Key: key, Object: obj}, nil
}

func (j *Judge) held(ctx context.Context, obj *unstructured.Unstructured) (string, error) {
	key := object.KeyOf(obj)
	for _, namesake := range j.inGit[kindAndName{key.Kind, key.Name}] {
		if reason, err := j.mayBe(ctx, obj, namesake); reason != "" || err != nil {
			return reason, err
		}
	}
	reason := cmp.Or(j.holds.byKey[key], j.holds.byName[kindAndName{key.Kind, key.Name}], j.holds.all)
	if _, stamped := obj.GetAnnotations()[inventory.StampAnnotation]; stamped {
		reason = cmp.Or(reason, j.holds.stamped)
	}
	return reason, nil
}

// mayBe says why obj could be the object that a manifest of the same kind and
// name describes. Some APIs serve one object in two groups.
func (j *Judge) mayBe(ctx context.Context, obj *unstructured.Unstructured, manifest object.Key) (string, error) {
	key := object.KeyOf(obj)
	switch {
	case manifest.Namespace != key.Namespace && manifest.Namespace != "" && key.Namespace != "":
		return "", nil
	case manifest.Group == key.Group:
		return "a manifest has its kind and name, and its namespace is not known; give it with -n", nil
	}
	doubt := fmt.Sprintf("it may be the manifest %s under another API group", manifest)
	catalog := j.reader.Kinds()
	if _, served := catalog[manifest.GroupKind()]; !served {
		return doubt, nil
	}
	twin, err := j.reader.Get(ctx, catalog.Resolve(manifest, key.Namespace), "")
	switch {
	case apierrors.IsNotFound(err):
		return "", nil
	case cluster.Refused(err) || err == nil && twin.GetUID() == obj.GetUID():
		return doubt, nil
	default:
		return "", err
	}
}
