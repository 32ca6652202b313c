package inventory

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/object"
)

const formatVersion = 1

// PageBytes bounds the names that one role carries. Client-side apply copies the
// whole role into an annotation, and all annotations must fit in 256 KiB.
const PageBytes = 64 << 10

// page is the value of RecordAnnotation.
type page struct {
	Version       int      `json:"version"`
	App           string   `json:"app"`
	ID            string   `json:"id"`
	Generation    string   `json:"generation"`
	Mode          Mode     `json:"mode"`
	AllowDataLoss bool     `json:"allowDataLoss,omitempty"`
	Page          int      `json:"page"`
	Pages         int      `json:"pages"`
	Objects       []string `json:"objects,omitempty"`
	Grants        []string `json:"grants,omitempty"`
}

// PageName names the Role that holds a page from the second on. The first is the home Role.
func PageName(home string, number int) string {
	return home + "-p" + strconv.Itoa(number)
}

// Encode returns the value of RecordAnnotation for each page.
func (inv Inventory) Encode() ([]string, error) {
	pages := []*page{{}}
	size := 0
	pageFor := func(entry string) *page {
		cost := len(entry) + len(`"",`)
		if size += cost; size > PageBytes {
			pages, size = append(pages, &page{}), cost
		}
		return pages[len(pages)-1]
	}
	for _, id := range ids(inv.Grants) {
		p := pageFor(id)
		p.Grants = append(p.Grants, id)
	}
	for _, id := range ids(inv.Objects) {
		p := pageFor(id)
		p.Objects = append(p.Objects, id)
	}

	records := make([]string, len(pages))
	for i, p := range pages {
		p.Version, p.Page, p.Pages = formatVersion, i+1, len(pages)
		p.App, p.ID, p.Generation, p.Mode = inv.Source.App, inv.Source.ID, inv.Generation, inv.Mode
		p.AllowDataLoss = inv.AllowDataLoss
		record, err := json.Marshal(p)
		if err != nil {
			return nil, fmt.Errorf("encoding the inventory: %w", err)
		}
		records[i] = string(record)
	}
	return records, nil
}

// Stored is a generation as found in a cluster.
type Stored struct {
	// Inventory is complete unless Err is set. Then it has at most its Source.
	Inventory
	Home *unstructured.Unstructured
	// Err says why the record cannot be trusted.
	Err error
	// MarkerGone is true only when the marker is known not to exist.
	MarkerGone bool
}

// Marker returns the key of the generation's marker.
func (s Stored) Marker() object.Key {
	return MarkerOf(object.KeyOf(s.Home))
}

// Decode finds the generations among roles, in the order of their home Roles.
func Decode(roles []*unstructured.Unstructured) []Stored {
	records := make(map[object.Key]string, len(roles))
	for _, role := range roles {
		records[object.KeyOf(role)] = role.GetAnnotations()[RecordAnnotation]
	}
	var all []Stored
	for _, role := range roles {
		labels := role.GetLabels()
		if role.GetName() != labels[SourceLabel]+"-"+labels[GenerationLabel] {
			continue
		}
		inv, err := assemble(object.KeyOf(role), records)
		if err != nil {
			inv = Inventory{Source: inv.Source}
		}
		all = append(all, Stored{Inventory: inv, Home: role, Err: err})
	}
	slices.SortFunc(all, func(a, b Stored) int { return a.Marker().Compare(b.Marker()) })
	return all
}

func assemble(home object.Key, records map[object.Key]string) (Inventory, error) {
	first, err := decodePage(records[home])
	if err != nil {
		return Inventory{}, err
	}
	inv := Inventory{
		Source:        Source{App: first.App, ID: first.ID, Namespace: home.Namespace},
		Generation:    first.Generation,
		Mode:          first.Mode,
		AllowDataLoss: first.AllowDataLoss,
	}
	objects, grants := first.Objects, first.Grants
	for number := 2; number <= first.Pages; number++ {
		key := RoleKey(home.Namespace, PageName(home.Name, number))
		next, err := decodePage(records[key])
		if err != nil {
			return inv, fmt.Errorf("page %d of %d: %w", number, first.Pages, err)
		}
		objects, grants = append(objects, next.Objects...), append(grants, next.Grants...)
		inv.Pages = append(inv.Pages, key)
	}
	if inv.Objects, err = parseKeys(objects); err != nil {
		return inv, err
	}
	if inv.Grants, err = parseKeys(grants); err != nil {
		return inv, err
	}
	// A record that lost an entry would make an object in Git look removed.
	if generationOf(inv.Objects) != inv.Generation || inv.Name() != home.Name {
		return inv, errors.New("its record does not match its name")
	}
	for i, grant := range inv.Grants {
		if grant != inv.GrantKey(grant.Namespace, i+1) {
			return inv, fmt.Errorf("its record lists %s, which is not one of its roles", grant)
		}
	}
	return inv, nil
}

// GrantKey returns the key of the generation's nth grant, counted from 1.
func (inv Inventory) GrantKey(namespace string, number int) object.Key {
	return RoleKey(namespace, inv.Name()+"-g"+strconv.Itoa(number))
}

func decodePage(record string) (page, error) {
	if record == "" {
		return page{}, errors.New("its record is missing")
	}
	// A later version may give any other field another type.
	var p page
	err := json.Unmarshal([]byte(record), &p)
	switch {
	case p.Version > formatVersion:
		return page{}, fmt.Errorf("it has format version %d, and this release reads up to %d", p.Version, formatVersion)
	case err != nil || p.Version < 1:
		return page{}, errors.New("its record is damaged")
	}
	return p, nil
}

func parseKeys(ids []string) ([]object.Key, error) {
	var keys []object.Key
	for _, id := range ids {
		key, err := object.ParseKey(id)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}
