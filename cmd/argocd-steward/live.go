package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/argocdsteward/argocd-steward/internal/cluster"
	"github.com/argocdsteward/argocd-steward/internal/manifest"
)

// clusterFlags are kubectl's, less its default of localhost:8080.
type clusterFlags struct {
	kubeconfig string
	overrides  clientcmd.ConfigOverrides
}

func (f *clusterFlags) bind(flags *pflag.FlagSet) {
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "the kubeconfig `file`; kubectl's other connection flags work too")
	flags.StringVar(&f.overrides.CurrentContext, "context", "", "the kubeconfig context to use")

	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.CurrentContext.LongName, names.ContextOverrideFlags.Namespace.LongName = "", ""
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	rare := pflag.NewFlagSet("", pflag.ContinueOnError)
	clientcmd.BindOverrideFlags(&f.overrides, rare, names)
	rare.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	flags.AddFlagSet(rare)
}

// connect also returns the context's namespace. In a pod with no kubeconfig it
// uses the pod's ServiceAccount.
func (f *clusterFlags) connect(ctx context.Context) (*cluster.Client, string, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = f.kubeconfig, nil
	loader := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &f.overrides)
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, "", errors.New("no cluster is configured: set KUBECONFIG, or pass --kubeconfig or --live")
	} else if err != nil {
		return nil, "", fmt.Errorf("kubeconfig: %w", err)
	}
	namespace, _, err := loader.Namespace()
	if err != nil {
		return nil, "", fmt.Errorf("kubeconfig: %w", err)
	}
	config.UserAgent = "argocd-steward/" + version()
	client, err := cluster.Connect(ctx, config)
	return client, namespace, err
}

// liveFlags choose between a cluster and a snapshot.
type liveFlags struct {
	clusterFlags
	snapshot string
}

// live is where the live objects are.
type live struct {
	cluster.Reader
	// client is nil for a snapshot.
	client *cluster.Client
	// namespace is the one that kubectl would use.
	namespace string
}

func (f *liveFlags) bind(flags *pflag.FlagSet) {
	flags.StringVar(&f.snapshot, "live", "", "read live objects from a `PATH` that holds the output of kubectl get, not from a cluster")
	f.clusterFlags.bind(flags)
}

func (f *liveFlags) open(ctx context.Context, p process) (live, error) {
	if f.snapshot == "" {
		client, namespace, err := f.connect(ctx)
		return live{Reader: client, client: client, namespace: namespace}, err
	}
	dump, err := p.readDump(f.snapshot)
	if err != nil {
		return live{}, err
	}
	snapshot, err := cluster.NewSnapshot(dump)
	return live{Reader: snapshot, namespace: metav1.NamespaceDefault}, err
}

func (p process) readDump(path string) ([]manifest.Manifest, error) {
	dump, err := manifest.ReadDump(path, p.stdin)
	if err == nil && len(dump) == 0 {
		p.say("warning: %s has no objects; did the export fail?", path)
	}
	return dump, err
}

// refuseEmpty fails on a flag that was given an empty value, as an unset shell
// variable gives it: --live "" must not come to mean the current cluster.
func refuseEmpty(flags *pflag.FlagSet) error {
	for _, name := range []string{"live", "kubeconfig", "context", "app", "selector"} {
		if flag := flags.Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty", name)
		}
	}
	return nil
}
