package pins

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
)

func TestGoModKeepsItsPins(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "mod", "edit", "-json", "../../go.mod").Output()
	if err != nil {
		t.Fatal(err)
	}
	var mod struct {
		Require          []struct{ Path, Version string }
		Replace, Exclude []json.RawMessage
	}
	if err := json.Unmarshal(out, &mod); err != nil {
		t.Fatal(err)
	}
	if len(mod.Replace)+len(mod.Exclude) > 0 {
		t.Error("go install refuses a module with a replace or exclude line")
	}
	versions := map[string]string{}
	for _, module := range mod.Require {
		versions[module.Path] = module.Version
		if module.Version == "v0.0.0" {
			t.Errorf("%s needs a real version, and an import in pins.go", module.Path)
		}
	}
	// The tag v0.7.3 is from 2022 but sorts higher, so "go get -u" goes back to it.
	if engine := versions["github.com/argoproj/gitops-engine"]; !strings.HasPrefix(engine, "v0.7.1-0.20") {
		t.Errorf("gitops-engine is at %q, not at a commit that Argo CD pins", engine)
	}
}
