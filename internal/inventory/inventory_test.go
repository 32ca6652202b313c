package inventory

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/argocdsteward/argocd-steward/internal/manifest"
	"github.com/argocdsteward/argocd-steward/internal/testobj"
	"github.com/argocdsteward/argocd-steward/object"
)

func version1(t *testing.T) []*unstructured.Unstructured {
	t.Helper()
	dump, err := manifest.ReadDump("testdata/v1.yaml", nil)
	if err != nil {
		t.Fatal(err)
	}
	return manifest.Objects(dump)
}

func TestVersion1StillReads(t *testing.T) {
	roles := version1(t)
	stored := Decode(roles)
	if len(stored) != 1 || stored[0].Err != nil {
		t.Fatalf("got %+v", stored)
	}
	home := roles[0].GetName()
	want := Inventory{
		Source:        Source{App: "team-a_shop", ID: "default", Namespace: "prod"},
		Generation:    roles[0].GetLabels()[GenerationLabel],
		Mode:          On,
		AllowDataLoss: true,
		Objects: []object.Key{
			{Kind: "ConfigMap", Namespace: "prod", Name: "cfg"},
			{Group: "apps", Kind: "Deployment", Namespace: "edge", Name: "web"},
			RoleKey("", "system:reader"),
		},
		Grants: []object.Key{RoleKey("", home+"-g1"), RoleKey("edge", home+"-g2"), RoleKey("prod", home+"-g3")},
		Pages:  []object.Key{RoleKey("prod", home+"-p2")},
	}
	if delta := cmp.Diff(want, stored[0].Inventory); delta != "" {
		t.Error(delta)
	}
	// Another name for the same set would strand what is stored under this one.
	if got := New(want.Source, On, want.Objects).Name(); got != home {
		t.Errorf("want the name %s, got %s", home, got)
	}
}

func TestDamagedRecordsHoldNoObjects(t *testing.T) {
	for _, test := range []struct {
		page           int
		from, to, want string
	}{
		{0, `"version":1`, `"version":2`, "format version 2"},
		{0, `{`, `[`, "damaged"},
		{0, `"pages":2`, `"pages":1`, "does not match"},
		{0, `"pages":2`, `"pages":3`, "page 3 of 3"},
		{0, `team-a_shop`, `blog`, "does not match"},
		{0, `-g1"`, `-admin"`, "not one of its roles"},
		{1, `edge/web`, `edge/api`, "does not match"},
	} {
		roles := version1(t)
		record := roles[test.page].GetAnnotations()[RecordAnnotation]
		roles[test.page].SetAnnotations(map[string]string{RecordAnnotation: strings.Replace(record, test.from, test.to, 1)})
		if got := Decode(roles)[0]; !strings.Contains(fmt.Sprint(got.Err), test.want) || len(got.Objects)+len(got.Grants) > 0 {
			t.Errorf("%s for %s: want %q, got %+v", test.to, test.from, test.want, got)
		}
	}
}

func TestPlan(t *testing.T) {
	const live, gone = false, true
	// A generation is named by its objects, a letter each.
	generation := func(letters string, markerGone bool) Stored {
		s := Stored{Home: testobj.Named(t, "/Role:prod/"+letters), MarkerGone: markerGone}
		for _, letter := range letters {
			s.Objects = append(s.Objects, object.Key{Name: string(letter)})
		}
		if letters == "?" {
			s.Objects, s.Err = nil, errors.New("damaged")
		}
		return s
	}
	names := func(generations []Stored) (all []string) {
		for _, g := range generations {
			all = append(all, g.Home.GetName())
		}
		return all
	}
	own := generation("ab", live)
	for _, test := range []struct {
		own    Stored
		others []Stored
		want   string
	}{
		{own, []Stored{generation("abc", live)}, "delete [], superseded [], pruned []"},
		{own, []Stored{generation("abc", gone), generation("ad", gone)}, "delete [c d], superseded [], pruned [abc ad]"},
		{own, []Stored{generation("acd", gone), generation("c", live)}, "delete [d], superseded [], pruned [acd]"},
		{own, []Stored{generation("a", live), generation("b", gone)}, "delete [], superseded [a b], pruned []"},
		{own, []Stored{generation("?", gone), generation("c", gone)}, "delete [c], superseded [], pruned [c]"},
		{own, []Stored{generation("?", live), generation("c", gone)}, "still has its marker and cannot be read"},
		{generation("ab", gone), []Stored{generation("c", gone)}, "own marker"},
		{generation("?", live), []Stored{generation("c", gone)}, "cannot be read"},
	} {
		plan, err := NewPlan(test.own, test.others)
		got := fmt.Sprintf("delete %v, superseded %v, pruned %v", plan.Candidates, names(plan.Superseded), names(plan.Pruned))
		if err != nil && len(plan.Candidates) == 0 {
			got = err.Error()
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("beside %v: want %q, got %q", names(test.others), test.want, got)
		}
	}
}

func TestDataLossNeedsEveryGenerationThatHasAMarker(t *testing.T) {
	optedIn := Stored{Inventory: Inventory{AllowDataLoss: true}}
	for _, test := range []struct {
		own, other Stored
		want       bool
	}{
		{optedIn, optedIn, true},
		{optedIn, Stored{MarkerGone: true}, true},
		{optedIn, Stored{}, false},
		{Stored{}, optedIn, false},
	} {
		if plan, err := NewPlan(test.own, []Stored{test.other}); err != nil || plan.AllowDataLoss != test.want {
			t.Errorf("%+v: got %+v, %v", test, plan, err)
		}
	}
}
