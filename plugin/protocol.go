package plugin

import (
	"fmt"
	"strconv"

	"github.com/argoproj/gitops-engine/pkg/sync/common"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/internal/kinds"
)

// protocol builds the objects that one generation adds to an app.
type protocol struct {
	inventory  inventory.Inventory
	catalog    kinds.Catalog
	image      string
	markerWave int
}

func (p protocol) objects() ([]*unstructured.Unstructured, error) {
	roles, err := p.roles()
	if err != nil {
		return nil, err
	}
	typed := append([]runtime.Object{p.marker()}, roles...)
	typed = append(typed, p.serviceAccount(), p.job())

	objs := make([]*unstructured.Unstructured, len(typed))
	for i, obj := range typed {
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
		if err != nil {
			return nil, fmt.Errorf("encoding the prune hooks: %w", err)
		}
		delete(fields, "status")
		objs[i] = &unstructured.Unstructured{Object: fields}
	}
	return objs, nil
}

// marker is the one ordinary object that we add. Its absence, once the next
// generation has replaced it, tells the Job that Argo CD was allowed to prune.
func (p protocol) marker() *corev1.ConfigMap {
	meta := p.generationMeta(p.inventory.Source.Namespace, p.inventory.Name())
	meta.Annotations = map[string]string{
		// Created before every object, and pruned after them all: a sync that
		// fails half way has then allowed nothing.
		common.AnnotationSyncWave:    strconv.Itoa(p.markerWave),
		common.AnnotationSyncOptions: common.SyncOptionPruneLast,
	}
	return &corev1.ConfigMap{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "ConfigMap"},
		ObjectMeta: meta,
		Data: map[string]string{
			"about": "Marks one set of the app's objects. Deleting it lets argocd-steward prune those that have left Git.",
		},
	}
}

func (p protocol) sourceMeta(namespace, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Namespace: namespace,
		Name:      name,
		Labels: map[string]string{
			inventory.ManagedByLabel: "argocd-steward",
			inventory.SourceLabel:    p.inventory.Source.Name(),
		},
	}
}

func (p protocol) generationMeta(namespace, name string) metav1.ObjectMeta {
	meta := p.sourceMeta(namespace, name)
	meta.Labels[inventory.GenerationLabel] = p.inventory.Generation
	return meta
}

// asHook makes an object that outlives its sync: Argo CD never prunes a hook,
// and with this policy deletes it only to create it again.
func asHook(meta metav1.ObjectMeta, phase common.HookType) metav1.ObjectMeta {
	meta.Annotations = map[string]string{
		common.AnnotationKeyHook:             string(phase),
		common.AnnotationKeyHookDeletePolicy: string(common.HookDeletePolicyBeforeHookCreation),
	}
	return meta
}
