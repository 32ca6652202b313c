package sweep

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/argocdsteward/argocd-steward/internal/argocd"
	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/internal/survey"
	"github.com/argocdsteward/argocd-steward/object"
	"github.com/argocdsteward/argocd-steward/prune"
)

// The reasons that the Job logs as warnings: each may be a leak.
const (
	noGrant   = "the Job has no grant for it; if it is still there, the prune command finds it"
	notServed = "its kind is not served"
)

// Job is one run of the PostSync hook.
type Job struct {
	Cluster Cluster
	// Namespace and Inventory name the home Role of the generation that was synced.
	Namespace, Inventory string
	Timeout              time.Duration
	Log                  *log.Logger
}

// Run prunes what Argo CD was allowed to prune but could not see. Where it cannot
// tell what that is, it says so and lets the sync go on.
func (j Job) Run(ctx context.Context) error {
	generations, err := survey.Generations(ctx, j.Cluster, j.Namespace,
		labels.SelectorFromValidatedSet(labels.Set{inventory.SourceLabel: inventory.SourceNameOf(j.Inventory)}),
		func(inventory.Stored) bool { return true })
	if apierrors.IsForbidden(err) {
		return j.standDown("the Job has no grant to list its inventories")
	} else if err != nil {
		return fmt.Errorf("reading the inventories: %w", err)
	}
	i := slices.IndexFunc(generations, func(g inventory.Stored) bool { return g.Home.GetName() == j.Inventory })
	if i < 0 {
		return j.standDown("the Job's own inventory, " + j.Inventory + ", is not there")
	}
	own := generations[i]
	plan, err := inventory.NewPlan(own, slices.Delete(generations, i, i+1))
	if err != nil {
		return j.standDown(err.Error())
	}
	tracking, err := argocd.TrackingOf(own.Home, own.Source.App)
	if err != nil {
		return j.standDown(err.Error())
	}
	return j.carryOut(ctx, own, plan, prune.Policy{Tracking: tracking, SourceID: own.Source.ID, AllowDataLoss: plan.AllowDataLoss})
}

func (j Job) standDown(reason string) error {
	j.Log.Printf("warning: nothing is pruned: %s", reason)
	return nil
}

func (j Job) carryOut(ctx context.Context, own inventory.Stored, plan inventory.Plan, policy prune.Policy) error {
	inGit := slices.Clone(own.Objects)
	for _, g := range plan.Waiting {
		j.Log.Printf("inventory %s still has its marker, so its objects stay", g.Home.GetName())
		inGit = append(inGit, g.Objects...)
	}
	for _, g := range plan.Unreadable {
		j.Log.Printf("warning: inventory %s is left alone: %v", g.Home.GetName(), g.Err)
	}
	judge := survey.NewJudge(j.Cluster, policy, inGit, plan.Candidates)
	findings := make([]survey.Finding, len(plan.Candidates))
	err := cluster.Each(ctx, plan.Candidates, func(ctx context.Context, i int, key object.Key) (err error) {
		findings[i], err = j.examine(ctx, judge, key)
		return err
	})
	if err != nil {
		return err
	}

	reportOnly := own.Mode != inventory.On
	if !reportOnly {
		// Logged at once, since the Job may be killed while it waits.
		accepted := func(key object.Key) { j.Log.Printf("deleting %s", key) }
		err = Deleter{Cluster: j.Cluster, Judge: judge, KeepUngranted: true, Timeout: j.Timeout, Accepted: accepted}.Delete(ctx, findings)
	}
	unsettled := sets.New[object.Key]()
	for _, f := range findings {
		j.Log.Printf("%s %s: %s", verb(f, reportOnly), f.Key, f.Reason)
		if f.Liftable {
			unsettled.Insert(f.Key)
		}
	}
	if err != nil {
		return err
	}
	if len(findings) == 0 {
		j.Log.Print("nothing to prune")
	}

	done := plan.Superseded
	for _, g := range plan.Pruned {
		if reportOnly || unsettled.HasAny(g.Objects...) {
			j.Log.Printf("inventory %s stays, for a later sync to look at its objects again", g.Home.GetName())
		} else {
			done = append(done, g)
		}
	}
	for _, g := range done {
		switch err := retire(ctx, j.Cluster, g); {
		case errors.Is(err, errNoGrant):
			j.Log.Printf("warning: inventory %s is left alone: %v", g.Home.GetName(), err)
		case err != nil:
			return fmt.Errorf("retiring inventory %s: %w", g.Home.GetName(), err)
		default:
			j.Log.Printf("retired inventory %s", g.Home.GetName())
		}
	}
	return nil
}

// examine is Judge.Examine for a Job, whose rights may not reach the object.
func (j Job) examine(ctx context.Context, judge *survey.Judge, key object.Key) (survey.Finding, error) {
	keep := func(reason string, lookAgain bool) (survey.Finding, error) {
		return survey.Finding{Key: key, Verdict: prune.Verdict{Outcome: prune.Keep, Reason: reason, Liftable: lookAgain}}, nil
	}
	finding, err := judge.Examine(ctx, key)
	_, served := j.Cluster.Kinds()[key.GroupKind()]
	switch {
	case apierrors.IsNotFound(err) && !served:
		return keep(notServed, false)
	case apierrors.IsNotFound(err):
		return survey.Finding{Key: key, Verdict: prune.Verdict{Reason: "it is already gone"}}, nil
	case apierrors.IsForbidden(err) && key.GroupKind() == kinds.CRD:
		return keep("CRDs are never pruned", false)
	case apierrors.IsForbidden(err) && key.GroupKind() == kinds.Namespace:
		return keep("it was last synced without allowDataLoss, so the Job may not touch it", false)
	case apierrors.IsForbidden(err):
		return keep(noGrant, false)
	case cluster.Refused(err):
		return keep("it cannot be read for now: "+err.Error(), true)
	case err != nil:
		return survey.Finding{}, fmt.Errorf("reading %s: %w", key, err)
	}
	return finding, nil
}

func verb(f survey.Finding, reportOnly bool) string {
	switch {
	case f.Deleted:
		return "deleted"
	case f.Outcome == prune.BySteward && reportOnly:
		return "would delete"
	case f.Outcome == prune.BySteward:
		return "did not delete"
	case f.Outcome != prune.Keep:
		return "skipped"
	case f.Reason == noGrant || f.Reason == notServed || f.Object == nil && f.Liftable:
		return "warning: kept"
	default:
		return "kept"
	}
}
