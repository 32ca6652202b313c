package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"
	"sync"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// through returns the flag that has see called before each request reaches the API server.
func through(t *testing.T, see func(*http.Request)) string {
	t.Helper()
	target, err := url.Parse(cluster.Config.Host)
	must(t, err)
	transport, err := rest.TransportFor(cluster.Config)
	must(t, err)
	proxy := httptest.NewServer(&httputil.ReverseProxy{Transport: transport, Rewrite: func(r *httputil.ProxyRequest) {
		see(r.In)
		r.SetURL(target)
	}})
	t.Cleanup(proxy.Close)
	return " --server " + proxy.URL
}

func TestObjectThatChangesAfterItsVerdictIsJudgedAgain(t *testing.T) {
	t.Parallel()
	a := newApp(t, "race", stock)
	a.deploy("a", "touched", "protected")
	a.commit(configMap("a"))
	annotations := map[string]string{"touched": `"note": "harmless"`, "protected": `"argocd.argoproj.io/sync-options": "Prune=false"`}
	racing := through(t, func(r *http.Request) {
		if name := path.Base(r.URL.Path); r.Method == http.MethodDelete {
			patch := []byte(`{"metadata": {"annotations": {` + annotations[name] + `}}}`)
			if _, err := cluster.Client.CoreV1().ConfigMaps("race").Patch(r.Context(), name, types.MergePatchType, patch, metav1.PatchOptions{}); err != nil {
				t.Error(err)
			}
		}
	})
	a.steward("prune --yes"+racing).exits(t, 0).wantActions(t, "prune touched", "keep protected")
	a.has("cm/protected")
	a.lacks("cm/touched")
}

func TestPreviewOnlyReadsAndScansOnlyMetadata(t *testing.T) {
	t.Parallel()
	a := newApp(t, "scanned", stock)
	a.deploy("a", "b")
	a.commit(configMap("a"))
	var listed sync.Map
	watching := through(t, func(r *http.Request) {
		isList := r.URL.Query().Has("limit")
		if r.Method != http.MethodGet || isList && !strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadataList") {
			t.Errorf("%s %s, accepting %s", r.Method, r.URL, r.Header.Get("Accept"))
		}
		listed.Store(path.Base(r.URL.Path), isList)
	})
	for _, command := range []string{"diff", "prune"} {
		a.steward(command+watching).exits(t, 1).wantActions(t, "prune b")
	}
	for _, plural := range []string{"secrets", "storageclasses", "appprojects"} {
		if was, _ := listed.Load(plural); was != true {
			t.Errorf("%s were not scanned", plural)
		}
	}
}
