# docs/development.md describes this target. RELEASE is a tag or a commit.

.PHONY: record-release

record-release:
	$(if $(RELEASE),,$(error Give RELEASE=<a tag or commit>))
	set -e; source=$$(mktemp -d); trap 'rm -rf "$$source"' EXIT; \
	git archive -o "$$source/source.tar" '$(RELEASE)'; tar -xf "$$source/source.tar" -C "$$source"; \
	mkdir -p "$$source/test/released"; cp -R test/released/cmd "$$source/test/released"; \
	go build -C "$$source" -o bin/ ./cmd/... ./testprovider/cmd/pulumi-resource-testprovider \
		./testprovider/cmd/terraform-provider-testprovider ./test/released/cmd/...; \
	go test -tags live -count=1 -timeout 30m -v -run '^TestRecord$$' ./test/released -release '$(RELEASE)' -programs "$$source/bin"
