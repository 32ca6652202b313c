package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argoproj/gitops-engine/pkg/sync/hook"
	"github.com/spf13/pflag"

	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/internal/manifest"
	"github.com/argocdsteward/argocd-steward/plugin"
)

// paramFlags are the plugin's parameters, as given on the command line.
type paramFlags []string

func (f *paramFlags) bind(flags *pflag.FlagSet) {
	flags.StringArrayVar((*[]string)(f), "param", nil, "a plugin parameter, as `NAME=VALUE`; may be repeated")
}

func (f *paramFlags) applyTo(params *plugin.Params) error {
	for _, param := range *f {
		name, value, found := strings.Cut(param, "=")
		if !found {
			return fmt.Errorf("--param %s: write it as NAME=VALUE", name)
		}
		if err := params.Set(name, value); err != nil {
			return err
		}
	}
	return nil
}

// readSource reads an app's manifests, less what an earlier generate added. It
// also returns the paths that had none.
func (p process) readSource(paths []string) (all []manifest.Manifest, barren []string, err error) {
	for _, path := range paths {
		manifests, err := manifest.ReadSource(path, p.stdin)
		if err != nil {
			return nil, nil, err
		}
		if len(manifests) == 0 {
			barren = append(barren, path)
		}
		all = append(all, manifests...)
	}
	return slices.DeleteFunc(all, func(m manifest.Manifest) bool { return inventory.IsBookkeeping(m.Object) }), barren, nil
}

// isEmpty reports whether every object of the app would look removed.
func isEmpty(manifests []manifest.Manifest) bool {
	return !slices.ContainsFunc(manifests, func(m manifest.Manifest) bool { return !hook.IsHook(m.Object) })
}

// checkStdin refuses a second -, which would read as an empty source or cluster.
func checkStdin(paths ...string) error {
	if first := slices.Index(paths, manifest.Stdin); first >= 0 && slices.Contains(paths[first+1:], manifest.Stdin) {
		return errors.New("stdin (-) can be read only once")
	}
	return nil
}
