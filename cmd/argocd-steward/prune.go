package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/argocdsteward/argocd-steward/diff"
	"github.com/argocdsteward/argocd-steward/internal/manifest"
	"github.com/argocdsteward/argocd-steward/internal/report"
	"github.com/argocdsteward/argocd-steward/internal/survey"
	"github.com/argocdsteward/argocd-steward/internal/sweep"
	"github.com/argocdsteward/argocd-steward/object"
	"github.com/argocdsteward/argocd-steward/prune"
)

type pruneFlags struct {
	appFlags
	yes               bool
	appDeleted        bool
	ignoreApplication bool
	timeout           time.Duration
}

func newPruneCommand(p process) *cobra.Command {
	flags := pruneFlags{appFlags: appFlags{deletes: true}}
	cmd := &cobra.Command{
		Use:   "prune [PATH...] --app NAME",
		Short: "Find, and with --yes delete, the objects that Argo CD has leaked",
		Long: `Find, and with --yes delete, the objects that Argo CD has leaked.

The PATHs are all of the app's manifests: files, plain directories, or - for stdin.
An object is deleted only if it is provably the app's, is not among them, and has
owners of which none controls it. What Argo CD prunes itself is only listed.`,
		Example: `  argocd-steward prune manifests/ --app knative
  argocd-steward prune manifests/ --app knative --yes
  argocd-steward prune --app knative --allow-empty --app-deleted`,
		RunE: func(cmd *cobra.Command, paths []string) error { return runPrune(cmd.Context(), p, &flags, paths) },
	}
	flags.bind(cmd.Flags())
	cmd.Flags().BoolVar(&flags.yes, "yes", false, "delete; without it, only preview")
	cmd.Flags().BoolVar(&flags.appDeleted, "app-deleted", false, "honour the marks for app deletion, such as Delete=false, in place of Prune=false")
	cmd.Flags().BoolVar(&flags.ignoreApplication, "ignore-application", false, "do not keep what the live Application lists, or all if it cannot be read")
	cmd.Flags().DurationVar(&flags.timeout, "timeout", 5*time.Minute, "how long to wait for deleted objects to go")
	return cmd
}

func runPrune(ctx context.Context, p process, flags *pruneFlags, paths []string) error {
	switch {
	case flags.argoCD.tracking.App == "":
		return errors.New("prune needs --app")
	case flags.yes && flags.live.snapshot != "":
		return errors.New("--yes cannot delete from a snapshot: leave out --yes or --live")
	case flags.timeout <= 0:
		return errors.New("--timeout must be positive")
	}
	app, err := flags.load(ctx, p, paths)
	if err != nil {
		return err
	}
	flags.guard(app, paths)
	left, err := app.leftovers(ctx, flags.all)
	if err != nil {
		return err
	}
	p.warn(app.warnings)

	if flags.yes {
		accepted := func(key object.Key) { p.say("deleting %s", key) }
		deleter := sweep.Deleter{Cluster: app.live.client, Judge: left.Judge, Timeout: flags.timeout, Accepted: accepted}
		if err := deleter.Delete(ctx, left.Findings); err != nil {
			return err
		}
	}
	result := diff.NewResult(resourcesOf(left.Findings), app.warnings)
	if err := p.printer(flags.format).Changes(result, flags.all); err != nil || flags.yes || !result.Differs() {
		return err
	}
	if result.Summary.Leaked > 0 && flags.format == report.Text && app.live.client != nil {
		p.say("Nothing was deleted. To delete what Argo CD would leak, add --yes.")
	}
	return errFindings
}

// guard sets up the second opinions that a person's manifests need.
func (f *pruneFlags) guard(app *app, paths []string) {
	check := &app.argoCD
	app.CrossCheck = check
	mayExist := check.Application.Exists() || check.Err != nil
	switch {
	case f.appDeleted && !check.Application.Exists():
		app.Policy.Occasion = prune.AppDeletion
	case f.appDeleted || app.empty:
		app.Policy.Occasion = prune.SyncOrAppDeletion
	}
	if !mayExist && !f.ignoreApplication && !app.empty {
		message := "the Application was not found, so nothing confirms that these are all of its manifests"
		app.warnings = append(app.warnings, diff.Warning{Code: "application-not-found", Message: message})
	}
	if !mayExist || f.ignoreApplication {
		*check = survey.CrossCheck{Beside: manifest.ReadSubdirectories(paths)}
	}
}
