package health

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gobwas/glob"
	"sigs.k8s.io/yaml"
)

// The keys of argocd-cm that hold health checks.
const (
	combinedKey       = "resource.customizations"
	healthKeyPrefix   = combinedKey + ".health."
	openLibsKeyPrefix = combinedKey + ".useOpenLibs."
)

// override is one of the user's checks. Its pattern matches "group/Kind".
type override struct {
	pattern glob.Glob
	script  script
}

// customization is an entry under combinedKey, the only place for wildcards.
type customization struct {
	Source   string `json:"health.lua"`
	OpenLibs bool   `json:"health.lua.useOpenLibs"`
}

// parseOverrides returns the exact overrides and then the wildcards. Argo CD
// picks among matching wildcards at random; we take the first by name.
func parseOverrides(config map[string]string) ([]override, error) {
	var combined map[string]customization
	if err := yaml.Unmarshal([]byte(config[combinedKey]), &combined); err != nil {
		return nil, fmt.Errorf("%s: %w", combinedKey, err)
	}
	byName := map[string]customization{}
	maps.Copy(byName, combined)
	for _, key := range slices.Sorted(maps.Keys(config)) {
		if suffix, ok := strings.CutPrefix(key, healthKeyPrefix); ok {
			entry := byName[overrideName(suffix)]
			entry.Source = config[key]
			byName[overrideName(suffix)] = entry
		}
		if suffix, ok := strings.CutPrefix(key, openLibsKeyPrefix); ok {
			open, err := strconv.ParseBool(config[key])
			if err != nil {
				return nil, fmt.Errorf("%s must be true or false", key)
			}
			entry := byName[overrideName(suffix)]
			entry.OpenLibs = open
			byName[overrideName(suffix)] = entry
		}
	}

	var exact, wildcards []override
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		entry := byName[name]
		pattern, err := glob.Compile(name)
		if err != nil || entry.Source == "" {
			continue // in Argo CD too, such an entry matches nothing
		}
		o := override{pattern: pattern, script: script{source: entry.Source, openLibs: entry.OpenLibs}}
		if glob.QuoteMeta(name) == name {
			exact = append(exact, o)
		} else {
			wildcards = append(wildcards, o)
		}
	}
	return append(exact, wildcards...), nil
}

// overrideName turns a key's suffix, group_Kind, into group/Kind.
func overrideName(suffix string) string {
	if suffix == "all" {
		return "*/*"
	}
	return strings.Replace(suffix, "_", "/", 1)
}
