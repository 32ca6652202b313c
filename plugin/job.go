package plugin

import (
	"time"

	"github.com/argoproj/gitops-engine/pkg/sync/common"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argocdsteward/argocd-steward/internal/inventory"
)

const (
	// jobDeadline ends a Job that cannot start. A sync has no limit of its own.
	jobDeadline = 10 * time.Minute
	// argoCDUser is the unprivileged user of Argo CD's image.
	argoCDUser = 999
)

func (p protocol) serviceAccount() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ServiceAccount"},
		ObjectMeta: p.postSyncMeta(),
	}
}

// job passes the restricted Pod Security level.
func (p protocol) job() *batchv1.Job {
	source := p.inventory.Source
	container := corev1.Container{
		Name:    "prune",
		Image:   p.image,
		Command: []string{"argocd-steward"},
		Args:    []string{"hook", "--namespace=" + source.Namespace, "--inventory=" + p.inventory.Name()},
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{
				corev1.ResourceCPU:    resource.MustParse("50m"),
				corev1.ResourceMemory: resource.MustParse("64Mi"),
			},
			Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("512Mi")},
		},
		// Puts the cause of a failure where Argo CD shows it.
		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
		SecurityContext: &corev1.SecurityContext{
			AllowPrivilegeEscalation: new(false),
			ReadOnlyRootFilesystem:   new(true),
			Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		},
	}
	return &batchv1.Job{
		TypeMeta:   metav1.TypeMeta{APIVersion: "batch/v1", Kind: "Job"},
		ObjectMeta: p.postSyncMeta(),
		Spec: batchv1.JobSpec{
			// Retrying is the sync's business: it has the user's policy for that.
			BackoffLimit:          new(int32(0)),
			ActiveDeadlineSeconds: new(int64(jobDeadline.Seconds())),
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{inventory.SourceLabel: source.Name()}},
				Spec: corev1.PodSpec{
					ServiceAccountName: source.Name(),
					RestartPolicy:      corev1.RestartPolicyNever,
					Containers:         []corev1.Container{container},
					SecurityContext: &corev1.PodSecurityContext{
						RunAsNonRoot:   new(true),
						RunAsUser:      new(int64(argoCDUser)),
						SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
					},
				},
			},
		},
	}
}

func (p protocol) postSyncMeta() metav1.ObjectMeta {
	source := p.inventory.Source
	return asHook(p.sourceMeta(source.Namespace, source.Name()), common.HookTypePostSync)
}
