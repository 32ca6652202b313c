package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/argocdsteward/argocd-steward/health"
	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/internal/manifest"
	"github.com/argocdsteward/argocd-steward/internal/report"
	"github.com/argocdsteward/argocd-steward/internal/survey"
	"github.com/argocdsteward/argocd-steward/object"
)

const healthPollInterval = time.Second

type healthFlags struct {
	live          liveFlags
	argoCD        argoCDFlags
	files         []string
	namespace     string
	allNamespaces bool
	selector      string
	wait          bool
	timeout       time.Duration
	format        report.Format
}

func newHealthCommand(p process) *cobra.Command {
	var f healthFlags
	cmd := &cobra.Command{
		Use:   "health [TYPE[/NAME]]...",
		Short: "Judge the health of objects, with checks that know the operators",
		Long: `Judge the health of objects, with checks that know the operators.

The first check that exists for a kind decides: an override in argocd-cm, ours,
Argo CD's bundled one, gitops-engine's. With no TYPE, every kind that has a check
is judged. A TYPE or NAME that matches nothing is Missing.`,
		Example: `  argocd-steward health pdb volumes.longhorn.io -n longhorn-system
  argocd-steward health --app shop --wait --timeout 5m
  kubectl get pdb -A -o yaml | argocd-steward health -f -`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, targets []string) error { return runHealth(cmd.Context(), p, &f, targets) },
	}
	flags := cmd.Flags()
	f.live.bind(flags)
	f.argoCD.bind(flags)
	bindOutput(flags, &f.format)
	flags.StringArrayVarP(&f.files, "filename", "f", nil, "judge the objects at `PATH` as they are, with no cluster; may be repeated")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "look only in this namespace (default: the context's; all with --app, --live or -f)")
	flags.BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "look in every namespace")
	flags.StringVarP(&f.selector, "selector", "l", "", "judge only the objects whose labels match")
	flags.BoolVar(&f.wait, "wait", false, "look again until all are Healthy, or until --timeout")
	flags.DurationVar(&f.timeout, "timeout", 10*time.Minute, "how long --wait waits")
	cmd.AddCommand(newExportCommand(p))
	return cmd
}

func runHealth(ctx context.Context, p process, f *healthFlags, targets []string) error {
	selector, err := labels.Parse(f.selector)
	switch {
	case err != nil:
		return fmt.Errorf("--selector: %w", err)
	case f.namespace != "" && f.allNamespaces:
		return errors.New("give -n or -A, not both")
	case len(f.files) > 0 && f.live.snapshot != "":
		return errors.New("give -f or --live, not both")
	case f.wait && (len(f.files) > 0 || f.live.snapshot != ""):
		return errors.New("--wait needs a cluster: a file does not change")
	}
	source, err := f.open(ctx, p)
	if err != nil {
		return err
	}
	settings, err := f.argoCD.read(ctx, source)
	if err != nil {
		return err
	}
	checker, err := health.NewChecker(settings.config)
	if err != nil {
		return err
	}
	selection := survey.Selection{Targets: targets, Namespace: f.namespace, Selector: selector, Tracking: settings.tracking}
	if len(f.files) == 0 {
		selection.Covers = checker.Covers
	}
	if source.client != nil && !f.allNamespaces && settings.tracking.App == "" {
		selection.Namespace = cmp.Or(f.namespace, source.namespace)
	}

	result, err := f.poll(ctx, func() (report.Health, error) {
		selected, err := survey.Select(ctx, source, selection)
		return report.NewHealth(judge(checker, selected), slices.Concat(settings.warnings, selected.Warnings)), err
	})
	if err != nil {
		return err
	}
	p.warn(result.Warnings)
	if err := p.printer(f.format).Health(result); err != nil || result.Status == health.Healthy {
		return err
	}
	return errFindings
}

// poll returns the first result, or with --wait the first that is Healthy or late.
func (f *healthFlags) poll(ctx context.Context, look func() (report.Health, error)) (report.Health, error) {
	deadline := time.Now().Add(f.timeout)
	for {
		result, err := look()
		if err != nil || !f.wait || result.Status == health.Healthy || time.Now().After(deadline) {
			return result, err
		}
		select {
		case <-ctx.Done():
			return report.Health{}, ctx.Err()
		case <-time.After(min(healthPollInterval, time.Until(deadline))):
		}
	}
}

// open treats the files of -f as a snapshot.
func (f *healthFlags) open(ctx context.Context, p process) (live, error) {
	if len(f.files) == 0 {
		return f.live.open(ctx, p)
	}
	if err := checkStdin(f.files...); err != nil {
		return live{}, err
	}
	var dump []manifest.Manifest
	for _, path := range f.files {
		manifests, err := p.readDump(path)
		if err != nil {
			return live{}, err
		}
		dump = append(dump, manifests...)
	}
	return live{Reader: cluster.SnapshotOf(manifest.Objects(dump))}, nil
}

func judge(checker *health.Checker, selected survey.Selected) []report.Judged {
	var judged []report.Judged
	for _, obj := range selected.Objects {
		judged = append(judged, report.Judged{Key: object.KeyOf(obj), Verdict: checker.Check(obj)})
	}
	for _, key := range selected.Unmatched {
		judged = append(judged, report.Judged{Key: key, Verdict: health.Verdict{Status: health.Missing, Message: "No object matches"}})
	}
	return judged
}
