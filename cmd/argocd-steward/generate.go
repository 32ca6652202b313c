package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/internal/manifest"
	"github.com/argocdsteward/argocd-steward/object"
	"github.com/argocdsteward/argocd-steward/plugin"
)

// previewImage stands in for STEWARD_IMAGE on a laptop. No registry can serve it.
const previewImage = "steward-image.invalid/argocd-steward"

type generateFlags struct {
	app, namespace string
	params         paramFlags
}

func newGenerateCommand(p process) *cobra.Command {
	var flags generateFlags
	cmd := &cobra.Command{
		Use:   "generate [DIR|-]",
		Short: "Print an app's manifests as the Argo CD plugin renders them",
		Long: `Print an app's manifests as the Argo CD plugin renders them.

Owner references are normalized, and the objects that prune past non-controller
owners are added. Under Argo CD the app, namespace and parameters come from its
variables. The Job's image comes from STEWARD_IMAGE.`,
		Example: `  argocd-steward generate manifests/ --app shop -n prod
  kustomize build . | argocd-steward generate - --app shop -n prod --param prune=report`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return runGenerate(p, &flags, append(args, ".")[0])
		},
	}
	cmd.Flags().StringVar(&flags.app, "app", "", "the Application's instance `NAME` (default $ARGOCD_APP_NAME)")
	cmd.Flags().StringVarP(&flags.namespace, "namespace", "n", "", "the app's destination namespace (default $ARGOCD_APP_NAMESPACE)")
	flags.params.bind(cmd.Flags())
	return cmd
}

func runGenerate(p process, flags *generateFlags, path string) error {
	opts := plugin.Options{
		App:       cmp.Or(flags.app, p.getenv("ARGOCD_APP_NAME")),
		Namespace: cmp.Or(flags.namespace, p.getenv("ARGOCD_APP_NAMESPACE")),
		Image:     p.getenv("STEWARD_IMAGE"),
	}
	if err := cmp.Or(applyAppParameters(p.getenv("ARGOCD_APP_PARAMETERS"), &opts.Params), flags.params.applyTo(&opts.Params)); err != nil {
		return err
	}
	manifests, _, err := p.readSource([]string{path})
	if err != nil {
		return err
	}
	catalog := kinds.Builtin().WithCRDs(manifest.Objects(manifests))
	if err := manifest.CheckUnique(manifests, func(key object.Key) object.Key { return catalog.Resolve(key, opts.Namespace) }); err != nil {
		return err
	}

	out, err := render(p, manifests, opts)
	if err != nil {
		return err
	}
	stream, err := manifest.Marshal(out.Objects)
	if err != nil {
		return err
	}
	for _, note := range out.Notes {
		p.say("note: %s", note)
	}
	_, err = p.stdout.Write(stream)
	return err
}

// render makes do, on a laptop, without the app and the image that a sidecar has.
func render(p process, manifests []manifest.Manifest, opts plugin.Options) (plugin.Output, error) {
	objs := manifest.Objects(manifests)
	switch {
	case !opts.Params.Prunes():
	case opts.App == "" && !isEmpty(manifests):
		out, err := plugin.Normalize(objs, opts.Params)
		out.Notes = append(out.Notes, "without --app, owner references are normalized but nothing is added for pruning")
		return out, err
	case opts.Image == "" && p.getenv("ARGOCD_APP_NAME") != "":
		return plugin.Output{}, errors.New("the prune Job needs an image: set STEWARD_IMAGE on the sidecar")
	case opts.Image == "":
		opts.Image = previewImage
		out, err := plugin.Generate(objs, opts)
		out.Notes = append(out.Notes, "STEWARD_IMAGE is not set, so the Job's image is a placeholder")
		return out, err
	}
	return plugin.Generate(objs, opts)
}

// applyAppParameters reads spec.source.plugin.parameters as Argo CD passes them.
func applyAppParameters(encoded string, params *plugin.Params) error {
	var parameters []struct {
		Name   string `json:"name"`
		String string `json:"string"`
	}
	if json.Unmarshal([]byte(cmp.Or(encoded, "null")), &parameters) != nil {
		return errors.New("ARGOCD_APP_PARAMETERS is not a JSON list of parameters")
	}
	for _, parameter := range parameters {
		if err := params.Set(parameter.Name, parameter.String); err != nil {
			return fmt.Errorf("the Application's plugin parameters: %w", err)
		}
	}
	return nil
}
