# docs/secrets.md describes this target. CASES, SEED and FIRST are those of mk/crosstest.mk.

.PHONY: crosstest-secrets

crosstest-secrets:
	go run ./unstable/crosstest/internal/cmd/secrets -cases=$(CASES) -seed=$(SEED) -first=$(FIRST)
