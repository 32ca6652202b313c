package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/argocdsteward/argocd-steward/diff"
	"github.com/argocdsteward/argocd-steward/internal/survey"
)

func newDiffCommand(p process) *cobra.Command {
	var flags appFlags
	cmd := &cobra.Command{
		Use:   "diff PATH...",
		Short: "Show what a sync would create, update, prune and leave behind",
		Long: `Show what a sync would create, update, prune and leave behind.

A PATH is a file, a plain directory, or - for stdin. With --app, each object that
has left Git is listed with its fate and the reason. The cluster is only read, and
the values of Secrets are never printed.`,
		Example: `  argocd-steward diff manifests/ --app shop
  helm template shop ./chart | argocd-steward diff - --app shop -n prod -o json
  argocd-steward diff manifests/ --app shop --live snapshot.yaml`,
		RunE: func(cmd *cobra.Command, paths []string) error { return runDiff(cmd.Context(), p, &flags, paths) },
	}
	flags.bind(cmd.Flags())
	return cmd
}

func runDiff(ctx context.Context, p process, flags *appFlags, paths []string) error {
	if len(paths) == 0 {
		return errors.New("diff needs a PATH: a file, a directory, or - for stdin")
	}
	app, err := flags.load(ctx, p, paths)
	if err != nil {
		return err
	}
	resources, err := survey.Compare(ctx, app.live, app.desired, diff.Options{Tracking: app.Policy.Tracking, Namespace: app.Destination})
	if err != nil {
		return err
	}
	if app.Policy.Tracking.App != "" {
		left, err := app.leftovers(ctx, flags.all)
		if err != nil {
			return err
		}
		resources = append(resources, resourcesOf(left.Findings)...)
	}

	result := diff.NewResult(resources, app.warnings)
	p.warn(result.Warnings)
	if err := p.printer(flags.format).Changes(result, flags.all); err != nil || !result.Differs() {
		return err
	}
	return errFindings
}
