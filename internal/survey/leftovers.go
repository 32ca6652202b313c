package survey

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argocdsteward/argocd-steward/diff"
	"github.com/argocdsteward/argocd-steward/internal/argocd"
	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/object"
	"github.com/argocdsteward/argocd-steward/prune"
)

// App is what is known of an app before the cluster is scanned.
type App struct {
	Policy prune.Policy
	// Manifests are the keys of all the app's manifests, hooks too, as written.
	Manifests []object.Key
	// Destination is the app's namespace. When it is not known, a manifest with
	// none is taken to be in DefaultNamespace, and protects its name in any other.
	Destination      string
	DefaultNamespace string
	// CrossCheck is nil where the manifests are to be believed, as in a preview.
	CrossCheck *CrossCheck
}

// Leftovers are the live objects that have an app's mark and are not in Git.
type Leftovers struct {
	Findings []Finding
	Warnings []diff.Warning
	// Judge reached the findings, and can decide again.
	Judge *Judge
}

// FindLeftovers scans the metadata of every listable kind, and reads whole only
// the app's own objects that are not among its manifests.
func FindLeftovers(ctx context.Context, reader cluster.Reader, app App) (Leftovers, error) {
	catalog, tracking := reader.Kinds(), app.Policy.Tracking
	inGit := make([]object.Key, len(app.Manifests))
	applied, namespaces := sets.New[object.Key](), sets.New(app.DefaultNamespace)
	for i, key := range app.Manifests {
		inGit[i] = catalog.Resolve(key, app.Destination)
		key = catalog.Resolve(inGit[i], app.DefaultNamespace)
		applied.Insert(key)
		namespaces.Insert(key.Namespace)
	}

	marked, warnings, err := scan{
		// Events are many, and Argo CD never manages one.
		kinds:    slices.DeleteFunc(catalog.Stored(), kinds.Kind.IsEvent),
		query:    cluster.Query{Where: func(obj *unstructured.Unstructured) bool { return argocd.Marked(obj, tracking) }},
		fallback: sets.List(namespaces.Delete("")),
	}.run(ctx, reader)
	if err != nil {
		return Leftovers{}, err
	}
	if len(marked) == 0 {
		message := fmt.Sprintf("no live object is tracked as the app %q; if it has been synced, check --app and --tracking-method", tracking.App)
		warnings = append(warnings, diff.Warning{Code: "nothing-tracked", Message: message})
	}
	left := slices.DeleteFunc(marked, func(obj *unstructured.Unstructured) bool { return applied.Has(object.KeyOf(obj)) })

	judge := NewJudge(reader, app.Policy, inGit, nil)
	if len(left) > 0 {
		if err := judge.consult(ctx, app.CrossCheck); err != nil {
			return Leftovers{}, err
		}
	}
	findings := make([]Finding, len(left))
	err = cluster.Each(ctx, left, func(ctx context.Context, i int, obj *unstructured.Unstructured) (err error) {
		findings[i], err = judge.screen(ctx, obj)
		return err
	})
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return f.Object == nil })
	return Leftovers{Findings: findings, Warnings: warnings, Judge: judge}, err
}

// screen decides on an object from its metadata if it can, and reads it whole if
// not. The finding is zero for an object that has gone since the scan.
func (j *Judge) screen(ctx context.Context, metadata *unstructured.Unstructured) (Finding, error) {
	key := object.KeyOf(metadata)
	settled := func(outcome prune.Outcome, reason string) (Finding, error) {
		return Finding{Verdict: prune.Verdict{Outcome: outcome, Reason: reason}, Key: key, Object: metadata}, nil
	}
	if inventory.IsBookkeeping(metadata) {
		return settled(prune.NotOurs, "it is the plugin's bookkeeping")
	}
	if ours, whyNot := prune.Owns(prune.Candidate{Object: metadata, Inventoried: j.inventoried.Has(key)}, j.policy); !ours {
		return settled(prune.NotOurs, whyNot)
	}
	finding, err := j.Examine(ctx, key)
	switch {
	case apierrors.IsNotFound(err):
		return Finding{}, nil
	case cluster.Refused(err):
		return settled(prune.Keep, "it cannot be read: "+err.Error())
	case err != nil:
		return Finding{}, fmt.Errorf("reading %s: %w", key, err)
	}
	return finding, nil
}
