// Command argocd-steward prunes, diffs and judges what operators hide from Argo CD.
// It is a config-management plugin, the command of that plugin's Job, and a CLI.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"github.com/argocdsteward/argocd-steward/internal/report"
)

const (
	exitClean    = 0
	exitFindings = 1
	exitError    = 2
)

// errFindings is how a command that has printed its result asks for exitFindings.
var errFindings = errors.New("there is something to report")

// process is what a command has of the outside world, files and clusters aside.
type process struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
}

func main() {
	// client-go logs the errors that it also returns, and can log whole objects.
	klog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends us even while we wait on stdin.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], process{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, getenv: os.Getenv}))
}

func run(ctx context.Context, args []string, p process) int {
	root := &cobra.Command{
		Use:   "argocd-steward",
		Short: "Prune, diff and judge what operators hide from Argo CD",
		Long: `Prune, diff and judge what operators hide from Argo CD.

Exit codes: 0 nothing to report; 1 differences, objects to prune, or not Healthy; 2 error.`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return refuseEmpty(cmd.Flags()) },
	}
	root.AddCommand(newDiffCommand(p), newPruneCommand(p), newHealthCommand(p), newGenerateCommand(p), newHookCommand(p))
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	root.SetArgs(args)
	root.SetOut(p.stdout)
	root.SetErr(p.stderr)

	switch err := root.ExecuteContext(ctx); {
	case err == nil:
		return exitClean
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		for line := range strings.Lines(err.Error()) {
			if line = strings.TrimSpace(line); line != "" {
				p.say("error: %s", line)
			}
		}
		return exitError
	}
}

// say writes a line that is not part of the result.
func (p process) say(format string, args ...any) {
	fmt.Fprintln(p.stderr, report.Printable(fmt.Sprintf(format, args...)))
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(unknown)"
}
