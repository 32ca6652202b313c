package plugin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/argocdsteward/argocd-steward/internal/inventory"
)

// Params holds the plugin's parameters. The zero value has the defaults.
type Params struct {
	owners        ownerMode
	mode          inventory.Mode
	id            string
	jobNamespace  string
	allowEmpty    bool
	allowDataLoss bool
}

var parameters = []struct {
	name string
	set  func(p *Params, value string) error
}{
	{"allowDataLoss", func(p *Params, v string) error { return setBool(&p.allowDataLoss, v) }},
	{"allowEmpty", func(p *Params, v string) error { return setBool(&p.allowEmpty, v) }},
	{"id", func(p *Params, v string) error { return setName(&p.id, v) }},
	{"jobNamespace", func(p *Params, v string) error { return setName(&p.jobNamespace, v) }},
	{"ownerReferences", func(p *Params, v string) error {
		return setChoice(&p.owners, v, normalizeOwners, stripOwners, keepOwners)
	}},
	{"prune", func(p *Params, v string) error {
		return setChoice(&p.mode, v, inventory.On, inventory.Report, inventory.Off)
	}},
}

// Set gives a parameter its value. An unknown name or value is an error, since
// a misspelt "prune: off" must not leave pruning on.
func (p *Params) Set(name, value string) error {
	var known []string
	for _, parameter := range parameters {
		if parameter.name != name {
			known = append(known, parameter.name)
			continue
		}
		if err := parameter.set(p, value); err != nil {
			return fmt.Errorf("parameter %s: %w", name, err)
		}
		return nil
	}
	return fmt.Errorf("unknown parameter %q: the parameters are %s", name, strings.Join(known, ", "))
}

// Prunes reports whether [Generate] adds the objects of the prune protocol.
func (p *Params) Prunes() bool { return p.mode != inventory.Off }

// AllowEmpty reports whether a source may have no objects.
func (p *Params) AllowEmpty() bool { return p.allowEmpty }

// AllowDataLoss reports whether objects that hold data may be pruned.
func (p *Params) AllowDataLoss() bool { return p.allowDataLoss }

func setBool(field *bool, value string) error {
	parsed, err := strconv.ParseBool(value)
	if err != nil {
		return fmt.Errorf("%q is not true or false", value)
	}
	*field = parsed
	return nil
}

func setName(field *string, value string) error {
	if len(validation.IsDNS1123Label(value)) > 0 {
		return fmt.Errorf("%q is not a name of up to 63 lower-case letters, digits and dashes", value)
	}
	*field = value
	return nil
}

func setChoice[T ~string](field *T, value string, choices ...T) error {
	if !slices.Contains(choices, T(value)) {
		return fmt.Errorf("%q is not one of %q", value, choices)
	}
	*field = T(value)
	return nil
}
