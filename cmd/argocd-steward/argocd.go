package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/argocdsteward/argocd-steward/diff"
	"github.com/argocdsteward/argocd-steward/internal/argocd"
	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/object"
)

// argoCDFlags name an app, and say how its Argo CD is set up.
type argoCDFlags struct {
	namespace string
	tracking  object.Tracking
	flags     *pflag.FlagSet
}

func (f *argoCDFlags) bind(flags *pflag.FlagSet) {
	f.flags = flags
	methods := []object.TrackingMethod{object.ByAnnotation, object.ByLabel, object.ByAnnotationAndLabel}
	flags.StringVar(&f.tracking.App, "app", "", "the Application's `NAME`, or namespace_name if it is outside Argo CD's namespace")
	flags.StringVar(&f.namespace, "argocd-namespace", "argocd", "where to look for argocd-cm and the Application")
	flags.Var(choice[object.TrackingMethod]{&f.tracking.Method, methods}, "tracking-method", "the `METHOD`: annotation, label or annotation+label; overrides argocd-cm")
	flags.StringVar(&f.tracking.LabelKey, "instance-label", "", "the `KEY` of the tracking label; overrides argocd-cm")
	flags.StringVar(&f.tracking.InstallationID, "installation-id", "", "Argo CD's installation `ID`; overrides argocd-cm")
}

// settings are Argo CD's: from flags, else from argocd-cm, else its defaults.
type settings struct {
	config   argocd.Config
	tracking object.Tracking
	warnings []diff.Warning
	// application is that of --app, unless the API server refused it with applicationErr.
	application    argocd.Application
	applicationErr error
}

func (f *argoCDFlags) read(ctx context.Context, reader cluster.Reader) (settings, error) {
	var s settings
	if f.tracking.App != "" {
		s.application, s.applicationErr = argocd.FindApplication(ctx, reader, f.namespace, f.tracking.App)
		if s.applicationErr != nil && !cluster.Refused(s.applicationErr) {
			return settings{}, s.applicationErr
		}
	}
	namespace := f.namespace
	if !f.flags.Changed("argocd-namespace") {
		namespace = cmp.Or(s.application.ArgoCDNamespace, namespace)
	}
	config, err := argocd.ReadConfig(ctx, reader, namespace)
	s.config, s.tracking = config, config.Tracking(f.tracking.App)
	if cluster.Refused(err) {
		message := fmt.Sprintf("going by flags and Argo CD's defaults: %v", err)
		s.warnings = []diff.Warning{{Code: "settings-unreadable", Message: message}}
	} else if err != nil {
		return settings{}, err
	}
	s.tracking.Method = cmp.Or(f.tracking.Method, s.tracking.Method)
	s.tracking.LabelKey = cmp.Or(f.tracking.LabelKey, s.tracking.LabelKey)
	if f.flags.Changed("installation-id") {
		s.tracking.InstallationID = f.tracking.InstallationID
	}
	return s, nil
}
