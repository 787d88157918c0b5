# docs/development.md describes this target. It downloads modules and npm packages, so CI leaves it out.

PACKAGES ?= ../shared/packages

.PHONY: test-ports

test-ports:
	go test -tags ports -count=1 -timeout 60m -v ./test/ports -run '$(ONLY)' -packages "$(abspath $(PACKAGES))"
