export CGO_ENABLED := 0
STACK_DIR ?= $(CURDIR)/.stack
export STACK_DIR
ON_STACK := test -f "$(STACK_DIR)/env" || { echo "There is no local stack; run: make up" >&2; exit 1; }; . "$(STACK_DIR)/env";
VERSION ?= $(shell git describe --tags --always --dirty)

.DEFAULT_GOAL := help
.PHONY: help build test test-short up down test-stack test-browser test-browser-stack bench lint check-compat

help: ## List the targets
	@grep -h '^[a-z-]*:.*## ' $(MAKEFILE_LIST) | sed 's/:.*## /|/' | awk -F'|' '{printf "  %-16s %s\n", $$1, $$2}'

build: ## Build bin/sluice
	go build -o bin/sluice ./cmd/sluice

# test/api takes longest, and often waits, so it starts first.
test: ## Run the tests that need only Go
	go test ./test/api ./...

test-short: ## Run those of them that are quick
	go test -short -vet=off ./internal/... ./pkg/... ./services/...

up: build ## Install and start MySQL and Kafka on loopback, and write .stack/env
	test/stack/stack.sh up
	@$(ON_STACK) bin/sluice migrate

down: ## Stop them
	test/stack/stack.sh down

test-stack: ## Run the tests that need `make up`
	@$(ON_STACK) test/stack/suite.sh

test-browser: ## Run the console's tests in Chromium and Firefox
	go test -count=1 -tags browser ./test/browser/...

test-browser-stack: ## Run those that cross services against separate ones, behind a proxy; needs `make up`
	@$(ON_STACK) go test -count=1 -tags browser ./test/browser -separate \
		-run 'FromSpreadsheet|AProposalIs|AnExportIs|AnExportCan|AnEditNever|SigningIn|LayersShow|WhoHasPicked'

bench: ## Measure Sluice beside the alternatives; needs `make up`, and BENCH='-run Five -repeats 1' picks less
	@$(ON_STACK) go test ./test/bench -tags bench -count=1 -timeout 2h -v $(BENCH)

check-compat: ## Check that nothing the last release offered has been lost
	go test -count=1 ./test/compat
	test/compat/check.sh

# golangci-lint's cache holds the paths of the checkout that filled it. Shared, it reports on another checkout's files.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/.tools/golangci-lint-cache
lint: ## Run go vet and every linter
	go vet ./...
	go vet -tags stack,browser,crashpoints,bench,pin,samples ./...
	golangci-lint run
	cd test/clients/testdata/go && go vet ./... && golangci-lint run --config $(CURDIR)/.golangci.yml
	shellcheck -x .ci/run $$(git ls-files '*.sh')
	internal/console/check.sh

-include deploy/targets.mk
-include test/chaos/targets.mk
