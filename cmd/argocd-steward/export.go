package main

import (
	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/argocdsteward/argocd-steward/health"
)

func newExportCommand(p process) *cobra.Command {
	return &cobra.Command{
		Use:   "export",
		Short: "Print our health checks as a patch for argocd-cm",
		Example: `  argocd-steward health export > checks.yaml
  kubectl -n argocd patch configmap argocd-cm --type merge --patch-file checks.yaml`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			patch, err := yaml.Marshal(map[string]map[string]string{"data": health.Export()})
			if err != nil {
				return err
			}
			_, err = p.stdout.Write(patch)
			return err
		},
	}
}
