# docs/development.md describes the targets.

# Where `make tools` installs. Root's home is closed to the user that PostgreSQL runs as.
ifeq ($(shell id -u),0)
TOOLS ?= /var/cache/trestle-tools
else
TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/trestle-tools
endif

override TOOLS := $(abspath $(TOOLS))

USER_PATH := $(PATH)
export PATH := $(TOOLS)/bin:$(PATH)
export PULUMI_SKIP_UPDATE_CHECK := true
export PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION := true
export CHECKPOINT_DISABLE := 1
export AWS_EC2_METADATA_DISABLED := true

MODULES := . $(dir $(wildcard examples/*/go.mod))
LIVE ?= $(sort $(dir $(shell grep -rlE --include='*_test.go' '^//go:build .*live' .)))
RUN ?= ^TestLive
# The last release, whose exported API must keep working.
RELEASED := 3d756c5

.PHONY: build test lint test-live tools demo

build:
	go build -o bin/ ./cmd/... ./testprovider/cmd/...

test:
	go test ./...

# The linter's cache names files by their full paths, so one from a checkout that is gone gives false findings.
lint: export GOLANGCI_LINT_CACHE := $(CURDIR)/bin/lint-cache
lint:
	@command -v golangci-lint >/dev/null || { \
		echo "Building golangci-lint from tools/. This takes minutes, once."; \
		go build -C tools -modfile=lint.mod -o "$(TOOLS)/bin/" tool; }
	set -e; for module in $(MODULES); do (cd $$module; go vet -tags live,peer,sdks,ports ./...; golangci-lint run ./...); done
	tools/check-api "$(TOOLS)" $(RELEASED)

test-live:
	go test -tags live -count=1 -timeout 30m -run '$(RUN)' $(LIVE)

tools:
	tools/install "$(TOOLS)"

demo: export PATH := $(USER_PATH):$(TOOLS)/bin
demo:
	@command -v pulumi >/dev/null || { \
		echo "There is no pulumi on PATH, so it is built from tools/. This takes minutes, once."; \
		tools/build-pulumi "$(TOOLS)/bin"; }
	go build -o bin/ ./testprovider/cmd/pulumi-resource-testprovider
	@examples/demo/run

include $(wildcard mk/*.mk)
