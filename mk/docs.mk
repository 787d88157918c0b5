# docs/generated-docs.md describes this target. It downloads modules and npm packages, so CI leaves it out.

PACKAGES ?= ../shared/packages

.PHONY: test-docs

test-docs:
	go test -tags ports -count=1 -timeout 60m -v ./test/docs -run '$(ONLY)' -packages "$(abspath $(PACKAGES))"
