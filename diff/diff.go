// Package diff predicts what a sync would change, as Argo CD predicts it.
package diff

import (
	"errors"
	"fmt"

	engine "github.com/argoproj/gitops-engine/pkg/diff"
	"github.com/argoproj/gitops-engine/pkg/sync/hook"
	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/argocdsteward/argocd-steward/object"
)

// Options are the settings of the app and of Argo CD that affect a comparison.
type Options struct {
	// Tracking has no App when tracking marks are to be ignored.
	Tracking object.Tracking
	// Namespace is the app's destination, which the tracking id of a
	// cluster-scoped object carries. When empty, any is accepted there.
	Namespace string
}

// Compare tells what applying desired would do to live, which is nil for an
// object that does not exist. Desired must have its final namespace. Neither
// argument is changed.
func Compare(desired, live *unstructured.Unstructured, opts Options) (Resource, error) {
	r := Resource{Key: object.KeyOf(desired), Action: None}
	switch {
	case hook.IsHook(desired):
		r.Reason = "it is a hook, which Argo CD does not compare"
		return r, nil
	case hook.Skip(desired):
		r.Reason = "it is marked Skip, so Argo CD does not apply it"
		return r, nil
	case live == nil:
		r.Action, r.Reason = Create, "it is not in the cluster"
		return r, nil
	}

	desired, live = desired.DeepCopy(), live.DeepCopy()
	if desired.GetAPIVersion() != live.GetAPIVersion() {
		message := fmt.Sprintf("the live object could only be read as %s, so fields that %s spells otherwise show as changes",
			live.GetAPIVersion(), desired.GetAPIVersion())
		r.Warnings = append(r.Warnings, Warning{Code: "version-mismatch", Message: message})
		live.SetAPIVersion(desired.GetAPIVersion())
	}
	alignMarks(desired, live, opts)
	r.Changes = ownerChanges(desired, live)

	before, after, err := predict(desired, live)
	if err != nil {
		if embedsSecret(desired.Object) || embedsSecret(live.Object) {
			err = errors.New("it is malformed (the detail would quote a Secret)")
		}
		return Resource{}, fmt.Errorf("%s cannot be compared: %w", r.Key, err)
	}
	r.Changes = append(r.Changes, changes(before, after)...)
	if len(r.Changes) == 0 {
		r.Reason = "it is in sync"
	} else {
		r.Action, r.Reason = Update, "it differs from its manifest"
	}
	return r, nil
}

// predict returns the live object as it is and as it would be after a sync.
func predict(desired, live *unstructured.Unstructured) (before, after map[string]any, err error) {
	defer func() {
		// The engine asserts the types of fields that last-applied can hold anything in.
		if recover() != nil {
			err = errors.New("it or its last-applied annotation is malformed")
		}
	}()
	// The engine's log quotes the objects that it cannot parse, Secrets included.
	result, err := engine.Diff(desired, live,
		engine.WithNormalizer(normalizer{}), engine.WithManager(argoCDManager), engine.WithLogr(logr.Discard()))
	if err != nil {
		return nil, nil, err
	}
	if !result.Modified {
		return nil, nil, nil
	}
	if err := errors.Join(json.Unmarshal(result.NormalizedLive, &before), json.Unmarshal(result.PredictedLive, &after)); err != nil {
		return nil, nil, err
	}
	dropBookkeeping(before)
	dropBookkeeping(after)
	return before, after, nil
}
