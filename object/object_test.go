package object

import "testing"

func TestTrackingIDs(t *testing.T) {
	role := Key{Group: "rbac.authorization.k8s.io", Kind: "ClusterRole", Name: "system:reader"}
	config := Key{Kind: "ConfigMap", Namespace: "prod", Name: "cfg"}
	for _, test := range []struct {
		value, app string
		key        Key
		names      bool
	}{
		{"shop:/ConfigMap:prod/cfg", "shop", config, true},
		{"team-a_shop:/ConfigMap:prod/cfg", "team-a_shop", config, true},
		{"shop:/ConfigMap:edge/cfg", "shop", config, false},
		{"shop:/ConfigMap:/cfg", "shop", config, false},
		{"shop:/Secret:prod/cfg", "shop", config, false},
		{"shop:example.com/ConfigMap:prod/cfg", "shop", config, false},
		{"shop:rbac.authorization.k8s.io/ClusterRole:prod/system:reader", "shop", role, true},
		{"shop:rbac.authorization.k8s.io/ClusterRole:/system:reader", "shop", role, true},
	} {
		id, ok := ParseTrackingID(test.value)
		if !ok || id.App != test.app || id.String() != test.value || id.Names(test.key) != test.names {
			t.Errorf("%s: got %+v, ok=%t; want the app %s, naming %s: %t", test.value, id, ok, test.app, test.key, test.names)
		}
	}
	for _, value := range []string{"", "shop", "shop:ConfigMap:prod/cfg", "shop:/ConfigMap:cfg", "shop:apps/v1/Deployment:prod/web", "shop:/ConfigMap:a/b/c"} {
		if id, ok := ParseTrackingID(value); ok {
			t.Errorf("%q: want it untracked, got %+v", value, id)
		}
	}
}
