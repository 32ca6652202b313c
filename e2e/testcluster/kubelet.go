package testcluster

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"slices"
	"syscall"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/tools/cache"
)

// NeverReadyLabel keeps a pod from becoming Ready.
const NeverReadyLabel = "steward.test/never-ready"

// runKubelet runs the pods of our Jobs as processes, and calls any other pod Ready.
func (c *Cluster) runKubelet(ctx context.Context) {
	pods := informers.NewSharedInformerFactory(c.Client, 0).Core().V1().Pods().Informer()
	_, err := pods.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(obj any) {
		if pod, ok := obj.(*corev1.Pod); ok {
			c.running.Go(func() { c.runPod(ctx, pod) })
		}
	}})
	if err != nil {
		panic(err) // only a stopped informer refuses a handler
	}
	pods.RunWithContext(ctx)
}

func (c *Cluster) runPod(ctx context.Context, pod *corev1.Pod) {
	phase, ready := corev1.PodRunning, corev1.ConditionTrue
	if pod.Labels[NeverReadyLabel] != "" {
		ready = corev1.ConditionFalse
	}
	if pod.Spec.Containers[0].Image == stewardImage {
		phase, ready = corev1.PodSucceeded, corev1.ConditionFalse
		log, err := c.runContainer(ctx, pod)
		if err != nil {
			phase, log = corev1.PodFailed, fmt.Appendln(log, err)
		}
		c.jobLogs.Store(pod.Namespace+"/"+pod.Labels[batchv1.JobNameLabel], string(log))
	}
	status := fmt.Appendf(nil, `{"status": {"phase": %q, "conditions": [{"type": "Ready", "status": %q, "lastTransitionTime": %q}]}}`,
		phase, ready, pod.CreationTimestamp.UTC().Format("2006-01-02T15:04:05Z"))
	// The pod may be gone by now, and a test that needs it will say so.
	_, _ = c.Client.CoreV1().Pods(pod.Namespace).Patch(ctx, pod.Name, types.MergePatchType, status, metav1.PatchOptions{}, "status")
}

// runContainer runs a pod's command with its ServiceAccount's token and no other
// right. Where mounts can be private, the token is where a kubelet puts it.
func (c *Cluster) runContainer(ctx context.Context, pod *corev1.Pod) ([]byte, error) {
	argv := slices.Concat(pod.Spec.Containers[0].Command, pod.Spec.Containers[0].Args)
	token, err := c.token(ctx, pod.Namespace, pod.Spec.ServiceAccountName)
	if err != nil {
		return nil, err
	}
	if !c.isolated {
		kubeconfig, err := c.writeKubeconfig(token)
		if err != nil {
			return nil, err
		}
		return c.Command(ctx, "env", append([]string{"KUBECONFIG=" + kubeconfig}, argv...)...).CombinedOutput()
	}

	server, err := url.Parse(c.Config.Host)
	if err != nil {
		return nil, err
	}
	volume, err := os.MkdirTemp(c.dir, "pod-")
	if err != nil {
		return nil, err
	}
	files := map[string]string{"token": token, "ca.crt": string(c.Config.CAData), "namespace": pod.Namespace}
	if err := writeFiles(volume+"/secrets/kubernetes.io/serviceaccount", files); err != nil {
		return nil, err
	}
	cmd := c.Command(ctx, "sh", append([]string{"-c", `mount -n --bind "$0" /var/run && exec "$@"`, volume}, argv...)...)
	cmd.SysProcAttr.Unshareflags = syscall.CLONE_NEWNS
	cmd.Env = append(cmd.Env, "KUBECONFIG=", "KUBERNETES_SERVICE_HOST="+server.Hostname(), "KUBERNETES_SERVICE_PORT="+server.Port())
	return cmd.CombinedOutput()
}

// JobLog returns what the last pod of a Job printed.
func (c *Cluster) JobLog(namespace, name string) string {
	log, _ := c.jobLogs.Load(namespace + "/" + name)
	text, _ := log.(string)
	return text
}
