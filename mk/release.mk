# docs/releasing.md describes this target.

.PHONY: release

# Pulumi fills in a ${VERSION} in the URL, so make must not.
release:
	$(if $(value DOWNLOAD_URL),,$(error Give DOWNLOAD_URL=<where the archives will be served from>))
	DOWNLOAD_URL='$(subst ','\'',$(value DOWNLOAD_URL))' goreleaser release --clean --parallelism 1 $(if $(SNAPSHOT),--snapshot)
