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
	flags.Var(choice[object.TrackingMethod]{&f.tracking.Method, methods}, "tracking-method", "overrides argocd-cm")
	flags.StringVar(&f.tracking.LabelKey, "instance-label", "", "the `KEY` of the tracking label; overrides argocd-cm")
	flags.StringVar(&f.tracking.InstallationID, "installation-id", "", "Argo CD's installation `ID`; overrides argocd-cm")
}

// settings are Argo CD's: from flags, else from argocd-cm, else its defaults.
type settings struct {
	config   argocd.Config
	tracking object.Tracking
	warnings []diff.Warning
}

func (f *argoCDFlags) read(ctx context.Context, reader cluster.Reader) (settings, error) {
	config, err := argocd.ReadConfig(ctx, reader, f.namespace)
	s := settings{config: config, tracking: config.Tracking(f.tracking.App)}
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
