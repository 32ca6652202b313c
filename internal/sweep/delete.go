// Package sweep is the only code that changes a cluster. It deletes the objects
// that prune.Decide gives to us, and retires inventories.
package sweep

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/argoproj/gitops-engine/pkg/sync/syncwaves"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/internal/survey"
	"github.com/argocdsteward/argocd-steward/object"
	"github.com/argocdsteward/argocd-steward/prune"
)

const (
	// deleteAttempts bounds the race with a controller that keeps writing to an object.
	deleteAttempts = 10
	pollInterval   = 200 * time.Millisecond
)

// Cluster is a cluster that can be changed. *cluster.Client documents the methods.
type Cluster interface {
	cluster.Reader
	Delete(ctx context.Context, obj *unstructured.Unstructured, propagation metav1.DeletionPropagation) error
	Patch(ctx context.Context, key object.Key, patch []byte) (*unstructured.Unstructured, error)
	MayDelete(ctx context.Context, key object.Key) (bool, error)
}

// Deleter carries out verdicts.
type Deleter struct {
	Cluster Cluster
	// Judge decides again on an object that has changed since its verdict.
	Judge *survey.Judge
	// KeepUngranted keeps an object that we have no right to delete, which is
	// otherwise an error.
	KeepUngranted bool
	// Timeout bounds the whole of Delete.
	Timeout time.Duration
	// Accepted is called once the API server has accepted a delete. Calls may overlap.
	Accepted func(object.Key)
}

// Delete deletes the findings that are ours to delete, waits until they are gone,
// and updates them. Like Argo CD it takes the highest sync wave first, and does
// not go past a wave that fails.
func (d Deleter) Delete(ctx context.Context, findings []survey.Finding) error {
	ctx, cancel := context.WithTimeout(ctx, d.Timeout)
	defer cancel()
	waves := map[int][]*survey.Finding{}
	for i := range findings {
		if f := &findings[i]; f.Outcome == prune.BySteward {
			wave := syncwaves.Wave(f.Object)
			waves[wave] = append(waves[wave], f)
		}
	}
	for _, wave := range slices.Backward(slices.Sorted(maps.Keys(waves))) {
		// All are asked to go before any is awaited.
		requested, refusals := attempt(ctx, waves[wave], d.request)
		_, hangs := attempt(ctx, requested, d.await)
		if err := errors.Join(refusals, hangs); err != nil {
			return err
		}
	}
	return nil
}

// attempt takes a step for every finding, whatever becomes of the others, and
// returns those that passed it and are still ours to delete.
func attempt(ctx context.Context, findings []*survey.Finding, step func(context.Context, *survey.Finding) error) ([]*survey.Finding, error) {
	failures := make([]error, len(findings))
	interrupted := cluster.Each(ctx, findings, func(ctx context.Context, i int, f *survey.Finding) error {
		failures[i] = step(ctx, f)
		return nil
	})
	var passed []*survey.Finding
	for i, f := range findings {
		if failures[i] != nil {
			failures[i] = fmt.Errorf("deleting %s: %w", f.Key, failures[i])
		} else if f.Outcome == prune.BySteward {
			passed = append(passed, f)
		}
	}
	return passed, errors.Join(append(failures, interrupted)...)
}

// request deletes the very version that was judged, or judges the next.
func (d Deleter) request(ctx context.Context, f *survey.Finding) error {
	for range deleteAttempts {
		refusal := d.Cluster.Delete(ctx, f.Object, metav1.DeletePropagationForeground)
		switch {
		case refusal == nil:
			d.Accepted(f.Key)
			return nil
		case apierrors.IsForbidden(refusal) && d.KeepUngranted:
			if granted, err := d.Cluster.MayDelete(ctx, f.Key); granted || err != nil {
				return errors.Join(refusal, err)
			}
			f.Verdict = prune.Verdict{Outcome: prune.Keep, Leaked: true, Reason: noGrant}
			return nil
		case !apierrors.IsConflict(refusal) && !apierrors.IsNotFound(refusal):
			return refusal
		}

		// An admission webhook can refuse with any code, so look for ourselves.
		now, err := d.Judge.Examine(ctx, f.Key)
		switch {
		case apierrors.IsNotFound(err):
			return nil
		case err != nil:
			return err
		case now.Object.GetUID() != f.Object.GetUID():
			f.Verdict = prune.Verdict{Outcome: prune.Keep, Reason: "it was created anew while it was being pruned"}
			return nil
		case now.Object.GetResourceVersion() == f.Object.GetResourceVersion():
			return refusal
		}
		if *f = now; f.Outcome != prune.BySteward {
			return nil
		}
	}
	return errors.New("it keeps changing")
}

func (d Deleter) await(ctx context.Context, f *survey.Finding) error {
	var finalizers []string
	err := wait.PollUntilContextCancel(ctx, pollInterval, true, func(ctx context.Context) (bool, error) {
		obj, err := d.Cluster.Get(ctx, f.Key, "")
		switch {
		case apierrors.IsNotFound(err):
			return true, nil
		case apierrors.IsForbidden(err) && d.KeepUngranted:
			return true, nil // our grant went with the object's namespace
		case err != nil:
			return false, err
		}
		finalizers = obj.GetFinalizers()
		return obj.GetUID() != f.Object.GetUID(), nil
	})
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("it is still terminating after %s, with the finalizers [%s]", d.Timeout, strings.Join(finalizers, ", "))
	}
	f.Deleted = err == nil
	return err
}
