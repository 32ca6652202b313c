package object

import (
	"cmp"
	"strings"
)

// The marks by which Argo CD tracks an object.
const (
	TrackingIDAnnotation     = "argocd.argoproj.io/tracking-id"
	InstallationIDAnnotation = "argocd.argoproj.io/installation-id"
	DefaultInstanceLabel     = "app.kubernetes.io/instance"
)

// TrackingMethod is a value of application.resourceTrackingMethod in argocd-cm.
type TrackingMethod string

// The tracking methods. Like Argo CD, we read any other value as ByAnnotation.
const (
	ByAnnotation         TrackingMethod = "annotation"
	ByLabel              TrackingMethod = "label"
	ByAnnotationAndLabel TrackingMethod = "annotation+label"
)

// Tracking describes how one Argo CD installation marks one app's objects.
type Tracking struct {
	// App is the instance name: "name", or "namespace_name" for an Application
	// outside Argo CD's namespace. Empty means no app, which owns nothing.
	App string
	// Method is ByAnnotation when empty.
	Method TrackingMethod
	// LabelKey is DefaultInstanceLabel when empty.
	LabelKey string
	// InstallationID is empty unless argocd-cm sets one.
	InstallationID string
}

// Label returns the key of the instance label.
func (t Tracking) Label() string {
	return cmp.Or(t.LabelKey, DefaultInstanceLabel)
}

// TrackingID is the value of TrackingIDAnnotation.
type TrackingID struct {
	App string
	// Key carries the app's destination namespace for a cluster-scoped object.
	Key Key
}

// ParseTrackingID reads app:group/Kind:namespace/name. Argo CD treats anything
// else as untracked.
func ParseTrackingID(value string) (TrackingID, bool) {
	app, rest, _ := strings.Cut(value, ":")
	key, err := ParseKey(rest)
	if err != nil {
		return TrackingID{}, false
	}
	return TrackingID{App: app, Key: key}, true
}

// String is the inverse of ParseTrackingID.
func (id TrackingID) String() string {
	return id.App + ":" + id.Key.ID()
}

// Names reports whether the id names the object with this key. It does not when
// an operator copied the annotation from a parent.
func (id TrackingID) Names(key Key) bool {
	named := id.Key
	if key.Namespace == "" {
		named.Namespace = ""
	}
	return named == key
}
