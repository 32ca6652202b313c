GOLANGCI_LINT_VERSION := v2.12.2
GOLANGCI_LINT ?= $(CURDIR)/bin/golangci-lint-$(GOLANGCI_LINT_VERSION)/golangci-lint

# One static binary, and one build cache for it, the tests and Argo CD.
export CGO_ENABLED := 0

.PHONY: help build demo test lint e2e

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9]+:.*## / { printf "%-6s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build bin/argocd-steward
	go build -o bin/argocd-steward ./cmd/argocd-steward

# Both examples have something to report, which is exit code 1.
show = @printf '\n$$ argocd-steward %s\n' '$(1)'; bin/argocd-steward $(1); test $$? -eq 1

demo: build ## Run the examples, with no cluster
	$(call show,diff examples/knative/manifests --app knative -n knative-serving --live examples/knative/live.yaml)
	$(call show,health --live examples/longhorn/live.yaml)

test: ## Run the tests that need no cluster
	go test ./...

lint: $(GOLANGCI_LINT) ## Check formatting, go.mod, go vet and golangci-lint, in both modules
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "run gofmt on: $$unformatted"; exit 1; }
	go mod tidy -diff && go vet ./... && $(GOLANGCI_LINT) run
	cd e2e && go mod tidy -diff && go vet ./... && $(GOLANGCI_LINT) run

e2e: ## Start a real control plane and Argo CD, test against them, and stop them
	cd e2e && go test -count=1 -parallel=4 -timeout=20m -v $(E2E_FLAGS) .

$(CURDIR)/bin/golangci-lint-%/golangci-lint:
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*
