package health

import (
	"fmt"
	"testing"

	"github.com/argocdsteward/argocd-steward/internal/testobj"
)

func counters(healthy, desired, expected int) string {
	return fmt.Sprintf("status: {currentHealthy: %d, desiredHealthy: %d, expectedPods: %d, disruptionsAllowed: %d, conditions: [{type: DisruptionAllowed}]}",
		healthy, desired, expected, max(0, min(healthy-desired, expected)))
}

func TestBudgets(t *testing.T) {
	const stale = "{metadata: {generation: 2}, status: {observedGeneration: 1}}"
	for _, test := range []struct {
		patches []string
		status  Status
		message string
	}{
		{[]string{stale, "status: {conditions: [{type: DisruptionAllowed, reason: SyncFailed, message: no scale}]}"}, Degraded, "no scale"},
		{nil, Progressing, "Waiting"},
		{[]string{counters(3, 2, 3), stale}, Progressing, "Waiting"},
		{[]string{counters(3, 2, 3)}, Healthy, "1 may be disrupted"},
		{[]string{counters(0, 2, 0)}, Healthy, "selects no pods"},
		{[]string{counters(0, 2, 2)}, Progressing, "0 of 2"},
		{[]string{counters(2, 2, 2)}, Healthy, "will block node drains"},
		{[]string{counters(2, 0, 0)}, Healthy, "no controller"},
	} {
		wantVerdict(t, nil, testobj.Named(t, "policy/PodDisruptionBudget:prod/web", test.patches...), test.status, test.message)
	}
}

func TestBudgetsThatOperatorsHoldAtZero(t *testing.T) {
	const ordinary = "will block node drains"
	owner := func(apiVersion, kind string) string {
		return fmt.Sprintf("metadata: {ownerReferences: [{apiVersion: %s, kind: %s}]}", apiVersion, kind)
	}
	selects := func(labels string) string { return "spec: {selector: {matchLabels: {" + labels + "}}}" }
	for _, test := range []struct{ name, fields, message string }{
		{"storage/anything", selects("longhorn.io/component: instance-manager"), "Longhorn"},
		{"longhorn-system/instance-manager-e-0a1b", "", "Longhorn"},
		{"longhorn-system/csi-attacher", "", "Longhorn"},
		{"longhorn-system/csi-provisioner", "", "Longhorn"},
		{"longhorn-system/longhorn-admission-webhook", "", "Longhorn"},
		{"longhorn-system/longhorn-ui", "", ordinary},
		{"prod/csi-attacher", "", ordinary},
		{"prod/instance-manager-0a1b", "", ordinary},
		{"prod/db-primary", owner("postgresql.cnpg.io/v1", "Cluster"), "CloudNativePG"},
		{"prod/db-primary", owner("cluster.x-k8s.io/v1", "Cluster"), ordinary},
		{"ceph/rook-ceph-osd-host-a", owner("ceph.rook.io/v1", "CephCluster"), "Rook"},
		{"ceph/rook-ceph-rgw-store", owner("ceph.rook.io/v1", "CephObjectStore"), "Rook"},
		{"ceph/rook-ceph-mon-pdb", selects("app: rook-ceph-mon"), "Rook"},
		{"ceph/rook-ceph-mgr-pdb", selects("app: rook-ceph-mgr"), "Rook"},
		{"prod/main-kafka", owner("kafka.strimzi.io/v1beta2", "Kafka"), "Strimzi"},
		{"prod/postgres-db-pdb", "metadata: {labels: {application: spilo, cluster-name: db}}", "Zalando"},
		{"prod/postgres-db-pdb", owner("acid.zalan.do/v1", "postgresql"), "Zalando"},
		{"prod/logs-es-default", owner("elasticsearch.k8s.elastic.co/v1", "Elasticsearch"), "ECK"},
		{"prod/kubevirt-disruption-budget-x", owner("kubevirt.io/v1", "VirtualMachineInstance"), "KubeVirt"},
		{"knative-serving/activator-pdb", selects("app: activator"), "Knative"},
		{"knative-serving/webhook-pdb", selects("app: webhook"), "Knative"},
		{"prod/webhook-pdb", selects("app: webhook"), ordinary},
	} {
		t.Run(test.name, func(t *testing.T) {
			obj := testobj.Named(t, "policy/PodDisruptionBudget:"+test.name, test.fields)
			wantVerdict(t, nil, testobj.Patch(t, obj, counters(1, 1, 1)), Healthy, test.message)
			wantVerdict(t, nil, testobj.Patch(t, obj, counters(0, 1, 1)), Progressing, "violated")
		})
	}
}

func TestVolumes(t *testing.T) {
	for _, test := range []struct {
		fields  string
		status  Status
		message string
	}{
		{"", Healthy, "Attached"},
		{"state: detached, robustness: unknown", Healthy, "Detached"},
		{"state: null", Progressing, "Waiting"},
		{"state: attaching", Progressing, "attaching"},
		{"robustness: unknown", Progressing, "robustness"},
		{"robustness: degraded", Degraded, "too few replicas"},
		{"state: detached, robustness: faulted", Degraded, "faulted"},
		{"conditions: [{type: Scheduled, status: 'False', reason: ReplicaSchedulingFailure, message: disks are full}]", Degraded, "disks are full"},
		{"conditions: {scheduled: {type: scheduled, status: 'False', reason: ReplicaSchedulingFailure}}", Degraded, "cannot place"},
		{"conditions: [{type: Scheduled, status: 'False', reason: LocalReplicaSchedulingFailure}]", Healthy, "workload's node"},
		{"conditions: [{type: Restore, status: 'False', reason: RestoreFailure}]", Degraded, "restore"},
		{"restoreRequired: true", Progressing, "Restoring"},
		{"restoreRequired: true, isStandby: true", Healthy, ""},
		{"cloneStatus: {state: initiated}", Progressing, "Cloning"},
		{"cloneStatus: {state: failed}", Degraded, "clone"},
		{"expansionRequired: true", Progressing, "Expanding"},
		{"conditions: [{type: WaitForBackingImage, status: 'True'}]", Progressing, "backing image"},
		{"conditions: [{type: TooManySnapshots, status: 'True'}]", Healthy, "snapshots"},
	} {
		volume := testobj.Named(t, "longhorn.io/Volume:prod/v", "status: {state: attached, robustness: healthy}", "status: {"+test.fields+"}")
		wantVerdict(t, nil, volume, test.status, test.message)
	}
}

func TestCRDs(t *testing.T) {
	const established = "{type: Established, status: 'True'}, "
	for conditions, status := range map[string]Status{
		"":          Progressing,
		established: Healthy,
		"{type: NamesAccepted, status: 'True'}, {type: Established, status: 'False', reason: Installing}": Progressing,
		"{type: Established, status: 'False', reason: NotAccepted}":                                       Degraded,
		established + "{type: NamesAccepted, status: 'False'}":                                            Degraded,
		established + "{type: NonStructuralSchema, status: 'True'}":                                       Degraded,
		established + "{type: Terminating, status: 'True'}":                                               Progressing,
	} {
		crd := testobj.Named(t, "apiextensions.k8s.io/CustomResourceDefinition:/a.b.c", "status: {conditions: ["+conditions+"]}")
		wantVerdict(t, nil, crd, status, "")
	}
}
