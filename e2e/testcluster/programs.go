package testcluster

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const argoCDModule = "github.com/argoproj/argo-cd/v3"

var condaPackages = []string{"kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd", "redis-server"}

// Programs are the paths of all that a Cluster runs.
type Programs struct {
	Etcd, APIServer, ControllerManager, Kubectl, Redis string
	ArgoCD, Steward                                    string
	// ArgoCDCRDs is a directory, and PluginConfig the one that holds plugin.yaml.
	ArgoCDCRDs, PluginConfig string
}

// FindPrograms builds the product in root and Argo CD, and finds or installs the
// rest. It is the only step that may use the network.
func FindPrograms(ctx context.Context, root string) (Programs, error) {
	p := Programs{
		ArgoCD:       os.Getenv("E2E_ARGOCD"),
		Steward:      filepath.Join(root, "bin", "argocd-steward"),
		PluginConfig: filepath.Join(root, "deploy"),
	}
	if !p.findControlPlane(os.Getenv("E2E_BIN")) {
		dir, err := install(ctx)
		if err != nil {
			return Programs{}, err
		}
		if !p.findControlPlane(dir) {
			return Programs{}, fmt.Errorf("the programs in %s are incomplete: delete its parent and try again", dir)
		}
	}
	if _, err := output(ctx, "go", "build", "-C", root, "-o", p.Steward, "./cmd/argocd-steward"); err != nil {
		return Programs{}, err
	}
	if p.ArgoCD == "" {
		built, err := output(ctx, "go", "tool", "-n", argoCDModule+"/cmd")
		if err != nil {
			return Programs{}, err
		}
		p.ArgoCD = built
	} else if _, err := output(ctx, "go", "mod", "download", argoCDModule); err != nil {
		return Programs{}, err
	}
	module, err := output(ctx, "go", "list", "-m", "-f", "{{.Dir}}", argoCDModule)
	p.ArgoCDCRDs = filepath.Join(module, "manifests", "crds")
	return p, err
}

// findControlPlane looks in dir, or on PATH if dir is empty.
func (p *Programs) findControlPlane(dir string) bool {
	for name, path := range map[string]*string{
		"etcd": &p.Etcd, "kube-apiserver": &p.APIServer, "kube-controller-manager": &p.ControllerManager,
		"kubectl": &p.Kubectl, "redis-server": &p.Redis,
	} {
		var err error
		if *path, err = exec.LookPath(filepath.Join(dir, name)); err != nil {
			return false
		}
	}
	return true
}

func install(ctx context.Context) (binDir string, err error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	packages := strings.Join(condaPackages, " ")
	prefix := filepath.Join(cache, "argocd-steward", fmt.Sprintf("e2e-%.4x", sha256.Sum256([]byte(packages))))
	binDir = filepath.Join(prefix, "bin")
	if new(Programs).findControlPlane(binDir) {
		return binDir, nil
	}
	if _, err := exec.LookPath("micromamba"); err != nil {
		return "", fmt.Errorf("the test cluster needs etcd, kube-apiserver, kube-controller-manager, kubectl and redis-server: "+
			"put them on PATH or in $E2E_BIN, or install micromamba, which gets them from conda-forge (%s)", packages)
	}
	_, err = output(ctx, "micromamba", append([]string{"create", "-y", "-q", "-p", prefix, "-c", "conda-forge"}, condaPackages...)...)
	return binDir, err
}

func output(ctx context.Context, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return strings.TrimSpace(string(out)), nil
}
