// Package pins holds go.mod together, and no code.
//
// k8s.io/kubernetes, which gitops-engine needs, requires its staging modules at
// v0.0.0, a version that does not exist. We require each at a real one, since a
// replace line would break "go install". The imports in pins.go, which no build
// includes, keep "go mod tidy" from dropping those lines.
package pins
