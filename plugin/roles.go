package plugin

import (
	"cmp"
	"slices"

	"github.com/argoproj/gitops-engine/pkg/sync/common"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/argocdsteward/argocd-steward/internal/inventory"
	"github.com/argocdsteward/argocd-steward/internal/kinds"
	"github.com/argocdsteward/argocd-steward/object"
)

// roles returns the inventory as it is stored: the home Role, any further pages
// of its record, and the grants.
func (p protocol) roles() ([]runtime.Object, error) {
	inv := p.inventory
	var grants []runtime.Object
	for i, batch := range p.grantBatches() {
		key := inv.GrantKey(batch[0].Namespace, i+1)
		inv.Grants = append(inv.Grants, key)
		rules := append(p.objectRules(batch), p.retireRules(key)...)
		grants = append(grants, p.role(key, rules, ""), p.binding(key))
	}
	records, err := inv.Encode()
	if err != nil {
		return nil, err
	}

	home := inventory.RoleKey(inv.Source.Namespace, inv.Name())
	var pages []runtime.Object
	var pageNames []string
	for i, record := range records[1:] {
		name := inventory.PageName(home.Name, i+2)
		pageNames = append(pageNames, name)
		pages = append(pages, p.role(inventory.RoleKey(home.Namespace, name), nil, record))
	}
	rules := []rbacv1.PolicyRule{
		// The only rule without names: the Job cannot know earlier generations'.
		{APIGroups: []string{rbacv1.GroupName}, Resources: []string{"roles"}, Verbs: []string{"list"}},
		p.rule(inventory.MarkerOf(home), "get", "delete"),
	}
	rules = append(rules, p.retireRules(home, pageNames...)...)
	return slices.Concat([]runtime.Object{p.role(home, rules, records[0]), p.binding(home)}, pages, grants), nil
}

// grantBatches groups the objects that the Job could ever delete into one batch
// for each role: by namespace, and then by size.
func (p protocol) grantBatches() [][]object.Key {
	keys := slices.DeleteFunc(slices.Clone(p.inventory.Objects), func(key object.Key) bool {
		return key.GroupKind() == kinds.CRD ||
			key.GroupKind() == kinds.Namespace && !p.inventory.AllowDataLoss ||
			// With no namespace anywhere, a grant would have to span them all.
			key.Namespace == "" && p.catalog.Resolve(key, "any").Namespace != ""
	})
	slices.SortStableFunc(keys, func(a, b object.Key) int { return cmp.Compare(a.Namespace, b.Namespace) })

	const ruleBytes = 100 // what a rule takes beside its kind and names
	var batches [][]object.Key
	size := 0
	for i, key := range keys {
		if i == 0 || key.Namespace != keys[i-1].Namespace || size > inventory.PageBytes {
			batches, size = append(batches, nil), 0
		}
		if size == 0 || key.GroupKind() != keys[i-1].GroupKind() {
			size += ruleBytes + len(key.Group) + len(key.Kind)
		}
		size += len(key.Name) + len(`"",`)
		batches[len(batches)-1] = append(batches[len(batches)-1], key)
	}
	return batches
}

// objectRules grants access to keys, which are sorted, with a rule for each kind.
func (p protocol) objectRules(keys []object.Key) []rbacv1.PolicyRule {
	verbs := []string{"get", "delete"}
	if p.inventory.Mode == inventory.Report {
		verbs = []string{"get"}
	}
	var rules []rbacv1.PolicyRule
	for i, key := range keys {
		if i == 0 || key.GroupKind() != keys[i-1].GroupKind() {
			rules = append(rules, p.rule(key, verbs...))
			continue
		}
		last := &rules[len(rules)-1]
		last.ResourceNames = append(last.ResourceNames, key.Name)
	}
	return rules
}

// retireRules let the Job remove a role, its binding and its pages.
func (p protocol) retireRules(role object.Key, pages ...string) []rbacv1.PolicyRule {
	onRoles := p.rule(role, "get", "patch", "delete")
	onRoles.ResourceNames = append(onRoles.ResourceNames, pages...)
	return []rbacv1.PolicyRule{onRoles, p.rule(inventory.BindingOf(role), "get", "patch", "delete")}
}

// rule grants verbs on one object. Where the plural is unknown it covers every
// object of that name in the API group, since a guess could cover none.
func (p protocol) rule(key object.Key, verbs ...string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		APIGroups:     []string{key.Group},
		Resources:     []string{cmp.Or(p.catalog[key.GroupKind()].Plural, rbacv1.ResourceAll)},
		ResourceNames: []string{key.Name},
		Verbs:         verbs,
	}
}

func (p protocol) role(key object.Key, rules []rbacv1.PolicyRule, record string) runtime.Object {
	typeMeta, meta := p.rbacMeta(key)
	if record != "" {
		meta.Annotations[inventory.RecordAnnotation] = record
	}
	if key.Namespace == "" {
		return &rbacv1.ClusterRole{TypeMeta: typeMeta, ObjectMeta: meta, Rules: rules}
	}
	return &rbacv1.Role{TypeMeta: typeMeta, ObjectMeta: meta, Rules: rules}
}

func (p protocol) binding(role object.Key) runtime.Object {
	typeMeta, meta := p.rbacMeta(inventory.BindingOf(role))
	source := p.inventory.Source
	ref := rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: role.Kind, Name: role.Name}
	subjects := []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: source.Namespace, Name: source.Name()}}
	if role.Namespace == "" {
		return &rbacv1.ClusterRoleBinding{TypeMeta: typeMeta, ObjectMeta: meta, RoleRef: ref, Subjects: subjects}
	}
	return &rbacv1.RoleBinding{TypeMeta: typeMeta, ObjectMeta: meta, RoleRef: ref, Subjects: subjects}
}

func (p protocol) rbacMeta(key object.Key) (metav1.TypeMeta, metav1.ObjectMeta) {
	return metav1.TypeMeta{APIVersion: rbacv1.SchemeGroupVersion.String(), Kind: key.Kind},
		asHook(p.generationMeta(key.Namespace, key.Name), common.HookTypePreSync)
}
