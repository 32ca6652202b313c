package diff

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// changes lists the fields in which two objects differ, with Secrets masked.
func changes(before, after map[string]any) []Change {
	var w walker
	w.compare("", before, after, false)
	return w.changes
}

type walker struct {
	changes []Change
}

// compare descends as far as both values have the same shape. Hidden is true
// below a field that may hold a secret.
func (w *walker) compare(path string, from, to any, hidden bool) {
	if reflect.DeepEqual(from, to) {
		return
	}
	fromMap, fromIsMap := from.(map[string]any)
	toMap, toIsMap := to.(map[string]any)
	fromList, fromIsList := from.([]any)
	toList, toIsList := to.([]any)
	switch {
	case (fromIsMap || from == nil) && (toIsMap || to == nil) && len(fromMap)+len(toMap) > 0:
		secret := isSecret(fromMap) || isSecret(toMap)
		eachKey(from, to, func(key string, from, to any) {
			switch {
			case hidden:
				w.compareSecretEntry(path, key, from, to)
			case secret:
				w.compareSecretField(path, key, from, to)
			default:
				w.compare(join(path, key), from, to, false)
			}
		})
	case fromIsList && toIsList && !hidden:
		w.compareLists(path, fromList, toList)
	default:
		w.record(path, from, to, hidden)
	}
}

// compareLists pairs items by name, unless that would hide a change of order.
func (w *walker) compareLists(path string, from, to []any) {
	fromNames, fromItems := byName(from)
	toNames, toItems := byName(to)
	if fromItems != nil && toItems != nil && slices.Equal(common(fromNames, toItems), common(toNames, fromItems)) {
		eachKey(fromItems, toItems, func(name string, from, to any) {
			w.compareItems(fmt.Sprintf("%s[name=%s]", path, name), from, to)
		})
		return
	}
	if !slices.ContainsFunc(slices.Concat(from, to), isMap) {
		w.record(path, from, to, false)
		return
	}
	for i := range max(len(from), len(to)) {
		w.compareItems(fmt.Sprintf("%s[%d]", path, i), at(from, i), at(to, i))
	}
}

// compareItems shows an added or removed item whole.
func (w *walker) compareItems(path string, from, to any) {
	if (from == nil) != (to == nil) {
		w.record(path, from, to, false)
	} else {
		w.compare(path, from, to, false)
	}
}

// record is the only place that makes a Change, and so the only one that masks.
func (w *walker) record(path string, from, to any, hidden bool) {
	w.changes = append(w.changes, Change{Path: path, From: mask(from, hidden, hiddenOld), To: mask(to, hidden, hiddenNew)})
}

// eachKey visits the keys of two maps in order. Any other value counts as empty.
func eachKey(from, to any, visit func(key string, from, to any)) {
	fromMap, _ := from.(map[string]any)
	toMap, _ := to.(map[string]any)
	for _, key := range sets.List(sets.KeySet(fromMap).Union(sets.KeySet(toMap))) {
		visit(key, fromMap[key], toMap[key])
	}
}

// byName indexes a list whose items all have distinct names, and is nil otherwise.
func byName(list []any) (names []string, items map[string]any) {
	items = make(map[string]any, len(list))
	for _, item := range list {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		if name == "" || items[name] != nil {
			return nil, nil
		}
		names, items[name] = append(names, name), item
	}
	return names, items
}

// common returns the names that others has too, in order.
func common(names []string, others map[string]any) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return others[name] == nil })
}

func at(list []any, i int) any {
	if i < len(list) {
		return list[i]
	}
	return nil
}

func isMap(value any) bool {
	_, ok := value.(map[string]any)
	return ok
}

var plainKey = regexp.MustCompile(`^[\w-]+$`)

func join(path, key string) string {
	switch {
	case !plainKey.MatchString(key):
		return fmt.Sprintf("%s[%q]", path, key)
	case path == "":
		return key
	default:
		return path + "." + key
	}
}
