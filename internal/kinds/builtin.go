package kinds

import (
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// The kinds that Kubernetes itself stores, as "Kind" or "Kind=short name". The
// cluster tests hold this table against a real API server's discovery.
var builtins = []struct{ group, namespaced, clusterScoped string }{
	{
		"",
		"ConfigMap=cm Endpoints=ep Event=ev LimitRange=limits PersistentVolumeClaim=pvc Pod=po PodTemplate " +
			"ReplicationController=rc ResourceQuota=quota Secret Service=svc ServiceAccount=sa",
		"Namespace=ns Node=no PersistentVolume=pv",
	},
	{
		"admissionregistration.k8s.io",
		"",
		"MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration " +
			"ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration",
	},
	{"apiextensions.k8s.io", "", "CustomResourceDefinition=crd"},
	{"apiregistration.k8s.io", "", "APIService"},
	{"apps", "ControllerRevision DaemonSet=ds Deployment=deploy ReplicaSet=rs StatefulSet=sts", ""},
	{"autoscaling", "HorizontalPodAutoscaler=hpa", ""},
	{"batch", "CronJob=cj Job", ""},
	{"certificates.k8s.io", "", "CertificateSigningRequest=csr ClusterTrustBundle"},
	{"coordination.k8s.io", "Lease", ""},
	{"discovery.k8s.io", "EndpointSlice", ""},
	{"events.k8s.io", "Event", ""},
	{"flowcontrol.apiserver.k8s.io", "", "FlowSchema PriorityLevelConfiguration"},
	{"networking.k8s.io", "Ingress=ing NetworkPolicy=netpol", "IPAddress IngressClass ServiceCIDR"},
	{"node.k8s.io", "", "RuntimeClass"},
	{"policy", "PodDisruptionBudget=pdb", ""},
	{"rbac.authorization.k8s.io", "Role RoleBinding", "ClusterRole ClusterRoleBinding"},
	{"resource.k8s.io", "ResourceClaim ResourceClaimTemplate", "DeviceClass ResourceSlice"},
	{"scheduling.k8s.io", "", "PriorityClass=pc"},
	{"storage.k8s.io", "CSIStorageCapacity", "CSIDriver CSINode StorageClass=sc VolumeAttachment VolumeAttributesClass=vac"},
}

// Builtin returns a new catalog of Kubernetes' own kinds, for use with no cluster.
func Builtin() Catalog {
	catalog := Catalog{}
	add := func(group, list string, namespaced bool) {
		for entry := range strings.FieldsSeq(list) {
			name, short, _ := strings.Cut(entry, "=")
			kind := Guess(schema.GroupKind{Group: group, Kind: name}, namespaced)
			kind.ShortNames = strings.Fields(short)
			catalog[kind.GroupKind] = kind
		}
	}
	for _, row := range builtins {
		add(row.group, row.namespaced, true)
		add(row.group, row.clusterScoped, false)
	}
	return catalog
}

// Guess describes a kind whose plural is taken to be regular. That holds for
// every built-in kind, but must never back a grant on any other.
func Guess(gk schema.GroupKind, namespaced bool) Kind {
	plural, _ := meta.UnsafeGuessKindToResource(gk.WithVersion(""))
	return Kind{GroupKind: gk, Plural: plural.Resource, Namespaced: namespaced}
}
