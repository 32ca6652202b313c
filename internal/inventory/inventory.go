// Package inventory defines what the plugin stores in a cluster, and what may be
// concluded from it. docs/inventory-format.md specifies the format, which every
// later release must be able to read.
package inventory

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argocdsteward/argocd-steward/object"
)

const (
	// StampAnnotation is on each of the app's objects, and holds the source's id.
	StampAnnotation = "argocd-steward/inventory"
	// ManagedByLabel is on all that the plugin adds, and holds "argocd-steward".
	ManagedByLabel = "app.kubernetes.io/managed-by"
	// SourceLabel is on all that the plugin adds, and holds [Source.Name].
	SourceLabel = "argocd-steward/source"
	// GenerationLabel is on a generation's marker, roles and bindings.
	GenerationLabel = "argocd-steward/generation"
	// RecordAnnotation holds one page of the inventory.
	RecordAnnotation = "argocd-steward/record"
)

// Mode says whether the Job deletes.
type Mode string

// The modes of the plugin's prune parameter. Off stores no inventory.
const (
	On     Mode = "on"
	Report Mode = "report"
	Off    Mode = "off"
)

// Source is one source of one app: the unit that has a Job and generations.
type Source struct {
	App string
	ID  string
	// Namespace is where the Job, the marker and the home Role live.
	Namespace string
}

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// Name is the name of the source's Job and ServiceAccount, and the stem of every
// other name. The hash keeps apart what shortening the app's name would merge.
func (s Source) Name() string {
	const longest = 24 // leaves room for a generation and a suffix in 63 characters
	app := notInNames.ReplaceAllString(strings.ToLower(s.App), "-")
	stem := strings.TrimRight("steward-"+app[:min(len(app), longest)], "-")
	return stem + "-" + digest(s.App, s.ID, s.Namespace)[:8]
}

// Inventory is the record of one generation: one set of objects that was in Git.
type Inventory struct {
	Source     Source
	Generation string
	Mode       Mode
	// AllowDataLoss is the parameter as of the generation's last sync.
	AllowDataLoss bool
	// Objects are sorted, and leave out hooks.
	Objects []object.Key
	// Grants are the Roles and ClusterRoles that give the Job access to Objects.
	// Each has a binding of the same name.
	Grants []object.Key
	// Pages are the Roles that continue a record too large for the home Role.
	// Only Decode sets them.
	Pages []object.Key
}

// New returns the inventory of a set of objects, with no grants yet.
func New(source Source, mode Mode, objects []object.Key) Inventory {
	objects = slices.Compact(slices.SortedFunc(slices.Values(objects), object.Key.Compare))
	return Inventory{Source: source, Generation: generationOf(objects), Mode: mode, Objects: objects}
}

// Name is the name of the generation's marker, home Role and home binding.
func (inv Inventory) Name() string {
	return inv.Source.Name() + "-" + inv.Generation
}

// SourceNameOf returns the [Source.Name] in an [Inventory.Name].
func SourceNameOf(name string) string {
	return name[:max(0, strings.LastIndex(name, "-"))]
}

// MarkerOf returns the key of the marker that belongs to a home Role.
func MarkerOf(home object.Key) object.Key {
	return object.Key{Kind: "ConfigMap", Namespace: home.Namespace, Name: home.Name}
}

// RoleKey returns the key of a Role, or of a ClusterRole if namespace is empty.
func RoleKey(namespace, name string) object.Key {
	key := object.Key{Group: rbacv1.GroupName, Kind: "Role", Namespace: namespace, Name: name}
	if namespace == "" {
		key.Kind = "ClusterRole"
	}
	return key
}

// BindingOf returns the key of the binding that belongs to a role.
func BindingOf(role object.Key) object.Key {
	role.Kind += "Binding"
	return role
}

// IsBookkeeping reports whether the plugin added obj.
func IsBookkeeping(obj metav1.Object) bool {
	source := obj.GetLabels()[SourceLabel]
	return source != "" && strings.HasPrefix(obj.GetName(), source)
}

func generationOf(sorted []object.Key) string {
	return digest(ids(sorted)...)[:16]
}

func digest(lines ...string) string {
	hash := sha256.New()
	for _, line := range lines {
		hash.Write([]byte(line + "\n"))
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func ids(keys []object.Key) []string {
	all := make([]string, len(keys))
	for i, key := range keys {
		all[i] = key.ID()
	}
	return all
}
