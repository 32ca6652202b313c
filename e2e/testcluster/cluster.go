// Package testcluster runs a real Kubernetes control plane and a real Argo CD as
// plain Linux processes. Only the kubelet is a stand-in.
package testcluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

// Cluster is a running cluster with Argo CD in the namespace argocd.
type Cluster struct {
	Programs
	// Kubeconfig, Config and Client are an administrator's.
	Kubeconfig string
	Config     *rest.Config
	Client     kubernetes.Interface

	dir      string
	isolated bool
	running  sync.WaitGroup
	// jobLogs has the output of the last pod of each Job, by namespace/name.
	jobLogs sync.Map
}

func (c *Cluster) start(ctx context.Context) error {
	if err := c.startControlPlane(ctx); err != nil {
		return err
	}
	c.running.Go(func() { c.runKubelet(ctx) })
	return c.startArgoCD(ctx)
}

// Command prepares a program that inherits nothing but PATH, so that it cannot
// find a kubeconfig other than this cluster's.
func (c *Cluster) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = []string{
		"PATH=" + filepath.Dir(c.Steward) + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"HOME=" + c.dir,
		"TMPDIR=" + c.dir,
		"KUBECONFIG=" + c.Kubeconfig,
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

// RunKubectl runs kubectl as the administrator, and returns all that it printed.
func (c *Cluster) RunKubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := c.Command(ctx, c.Kubectl, args...)
	cmd.Stdin = strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, out)
	}
	return string(out), err
}

// AwaitServed waits until discovery has the resource of a new CRD. "kubectl wait"
// fails on a CRD that has no conditions yet.
func (c *Cluster) AwaitServed(ctx context.Context, groupVersion, plural string) error {
	return poll(ctx, func() bool {
		lists, _ := c.Client.Discovery().ServerPreferredResources() // another group may be down
		return slices.ContainsFunc(lists, func(list *metav1.APIResourceList) bool {
			return list.GroupVersion == groupVersion &&
				slices.ContainsFunc(list.APIResources, func(r metav1.APIResource) bool { return r.Name == plural })
		})
	})
}

func poll(ctx context.Context, done func() bool) error {
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, 2*time.Minute, true, func(context.Context) (bool, error) { return done(), nil })
}

// daemon starts cmd, which runs until its context ends, and waits until it is ready.
func (c *Cluster) daemon(ctx context.Context, name string, cmd *exec.Cmd, ready func() bool) error {
	log, err := os.Create(filepath.Join(c.dir, name+".log"))
	if err != nil {
		return err
	}
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, log, log
	if err := errors.Join(cmd.Start(), log.Close()); err != nil {
		return fmt.Errorf("starting %s: %w", name, err)
	}
	ctx, exited := context.WithCancelCause(ctx)
	c.running.Go(func() { exited(errors.Join(errors.New("it exited"), cmd.Wait())) })
	if err := poll(ctx, ready); err != nil {
		return fmt.Errorf("waiting for %s: %w", name, errors.Join(err, context.Cause(ctx)))
	}
	return nil
}

// port is a TCP port on loopback.
type port string

func (p port) address() string { return "127.0.0.1:" + string(p) }

func (p port) listening() bool { return accepts("tcp", p.address()) }

func accepts(network, address string) bool {
	conn, err := new(net.Dialer).DialContext(context.Background(), network, address)
	return err == nil && conn.Close() == nil
}

// reserve finds distinct free ports.
func reserve(ctx context.Context, ports ...*port) (err error) {
	for _, p := range ports {
		listener, listenErr := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if listenErr != nil {
			return listenErr
		}
		defer func() { err = errors.Join(err, listener.Close()) }()
		*p = port(strings.TrimPrefix(listener.Addr().String(), "127.0.0.1:"))
	}
	return nil
}

// writeFiles writes files below dir.
func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			return err
		}
	}
	return nil
}
