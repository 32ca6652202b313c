package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/diff"
	"github.com/argocdsteward/argocd-steward/internal/manifest"
	"github.com/argocdsteward/argocd-steward/internal/report"
	"github.com/argocdsteward/argocd-steward/internal/survey"
	"github.com/argocdsteward/argocd-steward/object"
	"github.com/argocdsteward/argocd-steward/plugin"
	"github.com/argocdsteward/argocd-steward/prune"
)

// appFlags are what diff and prune have in common.
type appFlags struct {
	live          liveFlags
	argoCD        argoCDFlags
	params        paramFlags
	namespace     string
	allowEmpty    bool
	allowDataLoss bool
	all           bool
	format        report.Format
	// deletes is set by the command that can.
	deletes bool
}

func (f *appFlags) bind(flags *pflag.FlagSet) {
	f.live.bind(flags)
	f.argoCD.bind(flags)
	f.params.bind(flags)
	bindOutput(flags, &f.format)
	flags.StringVarP(&f.namespace, "namespace", "n", "", "the app's destination namespace (default: the live Application's)")
	flags.BoolVar(&f.allowEmpty, "allow-empty", false, "accept a source with no objects, which has all of the app pruned")
	flags.BoolVar(&f.allowDataLoss, "allow-data-loss", false, "also prune what holds data or destroys something outside the cluster")
	flags.BoolVar(&f.all, "all", false, "also list what is unchanged, is not the app's, or is the plugin's bookkeeping")
}

// app is an app's manifests, and the cluster to hold them against.
type app struct {
	survey.App
	live live
	// desired are the manifests as the plugin leaves them, each in its namespace.
	desired  []*unstructured.Unstructured
	argoCD   survey.CrossCheck
	empty    bool
	warnings []diff.Warning
}

// load reads the whole source before it turns to the cluster.
func (f *appFlags) load(ctx context.Context, p process, paths []string) (*app, error) {
	var params plugin.Params
	if err := cmp.Or(checkStdin(append([]string{f.live.snapshot}, paths...)...), f.params.applyTo(&params)); err != nil {
		return nil, err
	}
	manifests, barren, err := p.readSource(paths)
	if err != nil {
		return nil, err
	}
	a := &app{empty: isEmpty(manifests)}
	switch {
	case f.allowEmpty || params.AllowEmpty():
	case a.empty:
		return nil, errors.New("the source is empty, so every object of the app would look removed; if that is meant, pass --allow-empty")
	case len(barren) > 0 && f.deletes:
		// As when the program that should have filled a pipe has failed.
		return nil, fmt.Errorf("%s has no objects, so all that it had would look removed; if that is meant, pass --allow-empty", barren[0])
	}
	normalized, err := plugin.Normalize(manifest.Objects(manifests), params)
	if err != nil {
		return nil, err
	}
	for _, note := range normalized.Notes {
		a.warnings = append(a.warnings, diff.Warning{Code: "owner-dropped", Message: note})
	}

	if a.live, err = f.live.open(ctx, p); err != nil {
		return nil, err
	}
	if err := a.readArgoCD(ctx, &f.argoCD); err != nil {
		return nil, err
	}
	a.Policy.AllowDataLoss = f.allowDataLoss || params.AllowDataLoss()
	a.Destination = cmp.Or(f.namespace, a.argoCD.Application.Destination)
	a.DefaultNamespace = cmp.Or(a.Destination, a.live.namespace)

	a.desired = normalized.Objects
	catalog := a.live.Kinds().WithCRDs(a.desired)
	resolve := func(key object.Key) object.Key { return catalog.Resolve(key, a.DefaultNamespace) }
	for _, obj := range a.desired {
		key := object.KeyOf(obj)
		a.Manifests = append(a.Manifests, key)
		obj.SetNamespace(resolve(key).Namespace)
	}
	return a, manifest.CheckUnique(manifests, resolve)
}

func (a *app) readArgoCD(ctx context.Context, f *argoCDFlags) error {
	settings, err := f.read(ctx, a.live)
	a.Policy.Tracking = settings.tracking
	a.argoCD = survey.CrossCheck{Application: settings.application, Err: settings.applicationErr}
	if settings.tracking.App != "" {
		a.warnings = append(a.warnings, settings.warnings...)
	}
	return err
}

// leftovers scans the cluster. Objects that are not the app's count only if all is set.
func (a *app) leftovers(ctx context.Context, all bool) (survey.Leftovers, error) {
	left, err := survey.FindLeftovers(ctx, a.live, a.App)
	a.warnings = append(a.warnings, left.Warnings...)
	left.Findings = slices.DeleteFunc(left.Findings, func(f survey.Finding) bool { return f.Outcome == prune.NotOurs && !all })
	return left, err
}

func resourcesOf(findings []survey.Finding) []diff.Resource {
	resources := make([]diff.Resource, len(findings))
	for i, finding := range findings {
		resources[i] = finding.Resource()
	}
	return resources
}
