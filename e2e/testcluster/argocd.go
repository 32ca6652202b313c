package testcluster

import (
	"context"
	"os/exec"
	"path/filepath"
)

// stewardImage is the one image that the kubelet can run.
const stewardImage = "steward.test/argocd-steward"

const argoCDObjects = `
apiVersion: v1
kind: Namespace
metadata: {name: argocd}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
---
apiVersion: v1
kind: Secret
metadata: {name: argocd-secret, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
stringData: {server.secretkey: only-for-tests}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default, namespace: argocd}
spec:
  sourceRepos: ["*"]
  destinations: [{server: "*", namespace: "*"}]
  clusterResourceWhitelist: [{group: "*", kind: "*"}]
`

func (c *Cluster) startArgoCD(ctx context.Context) error {
	if _, err := c.RunKubectl(ctx, "", "apply", "--server-side", "-k", c.ArgoCDCRDs); err != nil {
		return err
	}
	for _, plural := range []string{"applications", "appprojects"} {
		if err := c.AwaitServed(ctx, "argoproj.io/v1alpha1", plural); err != nil {
			return err
		}
	}
	if _, err := c.RunKubectl(ctx, argoCDObjects, "apply", "-f", "-"); err != nil {
		return err
	}
	var redis, repo, repoMetrics, controllerMetrics port
	if err := reserve(ctx, &redis, &repo, &repoMetrics, &controllerMetrics); err != nil {
		return err
	}
	if err := writeFiles(c.dir, map[string]string{"plugins/.keep": "", "ssh/ssh_known_hosts": "", "tls/.keep": ""}); err != nil {
		return err
	}
	if err := c.daemon(ctx, "redis", c.Command(ctx, c.Redis, "--bind", "127.0.0.1", "--port", string(redis), "--save", ""), redis.listening); err != nil {
		return err
	}

	// As in a stock installation, neither the sidecar nor the repo-server has a cluster.
	sidecar := c.component(ctx, "argocd-cmp-server", "--config-dir-path", c.PluginConfig)
	sidecar.Env = append(sidecar.Env, "KUBECONFIG=", "STEWARD_IMAGE="+stewardImage)
	socket := filepath.Join(c.dir, "plugins", "argocd-steward.sock")
	if err := c.daemon(ctx, "cmp-server", sidecar, func() bool { return accepts("unix", socket) }); err != nil {
		return err
	}
	repoServer := c.component(ctx, "argocd-repo-server", "--redis", redis.address(),
		"--address", "127.0.0.1", "--port", string(repo), "--metrics-address", "127.0.0.1", "--metrics-port", string(repoMetrics))
	repoServer.Env = append(repoServer.Env, "KUBECONFIG=")
	if err := c.daemon(ctx, "repo-server", repoServer, repo.listening); err != nil {
		return err
	}
	return c.daemon(ctx, "application-controller", c.component(ctx, "argocd-application-controller",
		"--redis", redis.address(), "--repo-server", repo.address(), "--namespace", "argocd",
		"--metrics-port", string(controllerMetrics), "--persist-resource-health",
	), controllerMetrics.listening)
}

func (c *Cluster) component(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := c.Command(ctx, c.ArgoCD, args...)
	cmd.Env = append(cmd.Env,
		"ARGOCD_BINARY_NAME="+name,
		"ARGOCD_PLUGINSOCKFILEPATH="+filepath.Join(c.dir, "plugins"),
		"ARGOCD_SSH_DATA_PATH="+filepath.Join(c.dir, "ssh"),
		"ARGOCD_TLS_DATA_PATH="+filepath.Join(c.dir, "tls"),
		"ARGOCD_GPG_ENABLED=false",
		"ARGOCD_FAKE_IN_CLUSTER=true",
		"ARGOCD_SYNC_WAVE_DELAY=0",
	)
	return cmd
}
