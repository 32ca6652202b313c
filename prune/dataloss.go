package prune

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/internal/kinds"
)

// dataKinds are the kinds whose deletion loses data, by what is lost. The group
// matters: many operators have a Cluster or a Volume.
var dataKinds = []struct {
	loss  string
	kinds []string
}{
	{"deleting a Namespace deletes all that is in it", []string{"Namespace"}},
	{"it holds stored data", []string{
		"PersistentVolume", "PersistentVolumeClaim",
		"VolumeSnapshot.snapshot.storage.k8s.io", "VolumeSnapshotContent.snapshot.storage.k8s.io",
		"ObjectBucketClaim.objectbucket.io",
		"Volume.longhorn.io", "Replica.longhorn.io", "Snapshot.longhorn.io", "BackingImage.longhorn.io",
		"Backup.longhorn.io", "BackupVolume.longhorn.io", "BackupBackingImage.longhorn.io", "SystemBackup.longhorn.io",
		"CephCluster.ceph.rook.io", "CephBlockPool.ceph.rook.io", "CephFilesystem.ceph.rook.io", "CephObjectStore.ceph.rook.io",
	}},
	{"it holds a database", []string{
		"Cluster.postgresql.cnpg.io", "Database.postgresql.cnpg.io",
		"postgresql.acid.zalan.do", "PostgresCluster.postgres-operator.crunchydata.com",
		"PerconaPGCluster.pgv2.percona.com", "PerconaServerMongoDB.psmdb.percona.com", "PerconaXtraDBCluster.pxc.percona.com",
		"InnoDBCluster.mysql.oracle.com", "MariaDB.k8s.mariadb.com", "MongoDBCommunity.mongodbcommunity.mongodb.com",
		"Elasticsearch.elasticsearch.k8s.elastic.co", "RabbitmqCluster.rabbitmq.com",
		"Kafka.kafka.strimzi.io", "KafkaNodePool.kafka.strimzi.io", "KafkaTopic.kafka.strimzi.io",
	}},
	{"deleting it destroys a whole workload cluster", []string{"Cluster.cluster.x-k8s.io"}},
	{"deleting a Crossplane Usage lifts its protection, and can replay a refused delete", []string{
		"Usage.apiextensions.crossplane.io", "Usage.protection.crossplane.io", "ClusterUsage.protection.crossplane.io",
	}},
	{"deleting a Crossplane XRD deletes its composites", []string{"CompositeResourceDefinition.apiextensions.crossplane.io"}},
}

// dataLoss says what deleting obj would destroy, if it is more than the object.
func dataLoss(obj *unstructured.Unstructured) string {
	kind := obj.GroupVersionKind().GroupKind()
	for _, row := range dataKinds {
		if slices.Contains(row.kinds, kind.String()) {
			return row.loss
		}
	}
	if kind == kinds.StatefulSet {
		whenDeleted, _, _ := unstructured.NestedString(obj.Object, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted")
		if whenDeleted == "Delete" {
			return "deleting this StatefulSet deletes its claims"
		}
	}
	return crossplaneLoss(obj)
}
