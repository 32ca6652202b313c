package main

import (
	"errors"
	"log"
	"time"

	"github.com/spf13/cobra"

	"github.com/argocdsteward/argocd-steward/internal/sweep"
)

func newHookCommand(p process) *cobra.Command {
	var flags clusterFlags
	job := sweep.Job{Log: log.New(p.stdout, "", 0)}
	cmd := &cobra.Command{
		Use:   "hook --namespace NS --inventory NAME",
		Short: "Run the prune Job that generate adds to an app",
		Long: `Run the prune Job that generate adds to an app.

It deletes the objects that Argo CD was allowed to prune but could not see, and
logs a line for each that it looked at. To prune by hand, use the prune command.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if job.Namespace == "" || job.Inventory == "" {
				return errors.New("hook needs --namespace and --inventory")
			}
			client, _, err := flags.connect(cmd.Context())
			if err != nil {
				return err
			}
			job.Cluster = client
			return job.Run(cmd.Context())
		},
	}
	flags.bind(cmd.Flags())
	cmd.Flags().StringVarP(&job.Namespace, "namespace", "n", "", "the namespace of the home Role")
	cmd.Flags().StringVar(&job.Inventory, "inventory", "", "the `NAME` of the home Role of the generation that was synced")
	// Less than the Job's deadline, so that a hung deletion fails with its cause.
	cmd.Flags().DurationVar(&job.Timeout, "timeout", 8*time.Minute, "how long to wait for deleted objects to go")
	return cmd
}
