# docs/performance.md describes this target.

.PHONY: bench

# Only the tables go to standard output. They are printed even if a row fails.
bench:
	@mkdir -p bin && : >bin/bench.md
	@go test -vet=off -run '^$$' -bench . -benchtime 1x -timeout 60m ./test/bench \
		-out '$(CURDIR)/bin/bench.md' -rows '$(value ROWS)' -peer '$(PEER)' \
		-azure '$(abspath $(AZURE))' -azure-docs '$(abspath $(AZURE_DOCS))' \
		$(if $(ROUNDS),-rounds $(ROUNDS)) $(if $(PROFILE),-profile) >&2; \
		status=$$?; cat bin/bench.md; exit $$status
