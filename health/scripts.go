package health

import (
	"embed"
	"io/fs"
	"path"
	"strings"
	"sync"

	bundled "github.com/argoproj/argo-cd/v3/resource_customizations"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// checks holds our scripts, each named as its key in argocd-cm is: group_Kind.lua.
//
//go:embed checks/*.lua
var checks embed.FS

// script is a Lua check. Without openLibs it has neither string nor math.
type script struct {
	source   string
	openLibs bool
}

// Export returns the entries of argocd-cm that give Argo CD our checks.
func Export() map[string]string {
	entries := map[string]string{}
	files, _ := checks.ReadDir("checks") // embedded, so it cannot fail
	for _, file := range files {
		source, _ := checks.ReadFile("checks/" + file.Name())
		entries[healthKeyPrefix+strings.TrimSuffix(file.Name(), ".lua")] = string(source)
	}
	return entries
}

func (c *Checker) script(kind schema.GroupKind) (script, bool) {
	name := path.Join(kind.Group, kind.Kind)
	for _, o := range c.overrides {
		if o.pattern.Match(name) {
			return o.script, true
		}
	}
	if source, err := checks.ReadFile("checks/" + strings.ReplaceAll(name, "/", "_") + ".lua"); err == nil {
		return script{source: string(source)}, true
	}
	return bundledScript(name)
}

// bundledScript finds Argo CD's own check for "group/Kind".
func bundledScript(name string) (script, bool) {
	file := name + "/health.lua"
	source, err := bundled.Embedded.ReadFile(file)
	for _, wildcard := range bundledWildcards() {
		if matches, _ := path.Match(strings.ReplaceAll(wildcard, "_", "*"), file); err != nil && matches {
			source, err = bundled.Embedded.ReadFile(wildcard)
		}
	}
	return script{source: string(source), openLibs: true}, err == nil
}

// bundledWildcards lists, sorted, the bundled scripts whose path has _ for *.
var bundledWildcards = sync.OnceValue(func() []string {
	all, _ := fs.Glob(bundled.Embedded, "*/*/health.lua") // the pattern is valid
	var wildcards []string
	for _, file := range all {
		if strings.Contains(file, "_") {
			wildcards = append(wildcards, file)
		}
	}
	return wildcards
})
